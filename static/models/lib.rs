//! Leeway's built-in parts head and profiles.

/// The head that finds panels and handles in DINOv2's features.
pub static PARTS_HEAD: &[u8] = include_bytes!("parts.safetensors");
/// That model's profile.
pub static PARTS_PROFILE: &str = include_str!("parts.profile.json");
/// DETR-R50's profile.
pub static DETR_PROFILE: &str = include_str!("detr.profile.json");
/// Its profile with a second look at the mirrored picture and four tiles.
pub static DETR_TILES_PROFILE: &str = include_str!("detr.tiles.profile.json");
/// The head that predicts depth and normals from the same features.
pub static GEOMETRY_HEAD: &[u8] = include_bytes!("geometry.onnx");
/// The head that says what kind of front each place looks like.
pub static KINDS_HEAD: &[u8] = include_bytes!("kinds.onnx");
/// The probe that tells which side of a picture is up.
pub static UPRIGHT_PROBE: &[u8] = include_bytes!("upright.onnx");
/// The network that looks again at each handle, on crops of the picture.
pub static HANDLES_HEAD: &[u8] = include_bytes!("handles.onnx");
