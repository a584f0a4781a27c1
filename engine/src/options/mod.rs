//! Options that the engine takes.

mod scene;

pub use self::scene::SceneOptions;
