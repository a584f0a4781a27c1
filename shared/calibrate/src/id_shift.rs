//! Notices category ids that are numbered otherwise than those that a profile was fitted on.

use leeway_gate::class_names::COCO_CLASSES;

use crate::error::IdShift;

/// Ids count as shifted only if at least so many rows, and one in so many, lie outside the profile's.
const MIN_OUTSIDE: usize = 5;
const MIN_OUTSIDE_ONE_IN: usize = 50;

/// The other numbering under which nearly all unknown ids would be known, and how many rows have such ids. `rows_by_id`
/// counts those among `all` the rows that name no class.
pub fn shifted_ids(
    rows_by_id: &[(i64, usize)],
    all: usize,
    is_known: impl Fn(i64) -> bool,
) -> Option<(IdShift, usize)> {
    type Shift = fn(i64) -> Option<i64>;
    let shifts: [(IdShift, Shift); 4] = [
        (IdShift::Up, |id| id.checked_add(1)),
        (IdShift::Down, |id| id.checked_sub(1)),
        (IdShift::ToCoco91, |id| Some(COCO_CLASSES.get(usize::try_from(id).ok()?)?.0 as i64)),
        (IdShift::ToCoco80, |id| COCO_CLASSES.iter().position(|class| class.0 as i64 == id).map(|place| place as i64)),
    ];
    let outside_after = |shift: Shift| -> usize {
        rows_by_id.iter().filter(|&&(id, _)| !shift(id).is_some_and(&is_known)).map(|(_, rows)| rows).sum()
    };
    let outside = outside_after(Some);
    let are_many = outside >= MIN_OUTSIDE.max(all / MIN_OUTSIDE_ONE_IN);
    let (shift, _) = shifts.into_iter().find(|&(_, shift)| are_many && 10 * outside_after(shift) < outside)?;
    Some((shift, outside))
}
