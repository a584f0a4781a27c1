//! Why labels or results can't be used, with the wording of each cause.

mod foreign;
mod labels;
mod results;
mod wording;

pub use self::foreign::ForeignFormat;
pub use self::labels::{AnnotationRef, InputName, LabelError, LineFault};
pub use self::results::{IdShift, ResultsError, RowFault};
pub use self::wording::{BoxFormat, JsonFault, list, without_position};
