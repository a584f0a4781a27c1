//! The files that the Calibrate view holds, and what can be done with them. `F` stands for a file.

use leeway_report::role::FileRole;

struct Held<F> {
    role: FileRole,
    file: F,
    /// Which drop brought it.
    drop: u32,
}

pub struct Shelf<F> {
    held: Vec<Held<F>>,
    drops: u32,
}

impl<F> Default for Shelf<F> {
    fn default() -> Self {
        Self { held: Vec::new(), drops: 0 }
    }
}

/// What the view does with its files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// It has none, and shows the made-up detector.
    Sample,
    /// It asks for more, in these words.
    Ask(&'static str),
    /// It fits, measures or filters.
    Run,
}

impl<F> Shelf<F> {
    pub fn of(&self, role: FileRole) -> impl Iterator<Item = &F> {
        self.all().filter(move |(own, _)| *own == role).map(|(_, file)| file)
    }

    pub fn has(&self, role: FileRole) -> bool {
        self.of(role).next().is_some()
    }

    pub fn all(&self) -> impl Iterator<Item = (FileRole, &F)> {
        self.held.iter().map(|held| (held.role, &held.file))
    }

    /// A `data.yaml`'s lists go with it.
    pub fn remove(&mut self, role: FileRole) {
        self.held.retain(|held| held.role != role && (role, held.role) != (FileRole::Names, FileRole::List));
    }

    /// One drop's files replace those of their roles. With `adds_results`, results join the earlier ones.
    pub fn take(&mut self, mut files: Vec<(FileRole, F)>, adds_results: bool) {
        let brings = |role: FileRole, files: &[(FileRole, F)]| files.iter().any(|file| file.0 == role);
        let brings_labels = brings(FileRole::Labels, &files);
        // A run's folder has its plots, which are not the labelled images.
        let are_plots = !brings_labels && brings(FileRole::Results, &files) && self.has(FileRole::Image);
        files.retain(|(role, _)| match role {
            FileRole::Unused | FileRole::ModelProfile => false,
            FileRole::Image => !are_plots,
            _ => true,
        });
        // Class names and images that came with the earlier labels are of those.
        if let Some(drop) =
            self.held.iter().find(|held| brings_labels && held.role == FileRole::Labels).map(|it| it.drop)
        {
            self.held.retain(|held| held.drop != drop || matches!(held.role, FileRole::Results | FileRole::Profile));
        }
        for role in FileRole::ALL {
            if brings(role, &files) && !(adds_results && role == FileRole::Results) {
                self.remove(role);
            }
        }
        self.drops += 1;
        self.held.extend(files.into_iter().map(|(role, file)| Held { role, file, drop: self.drops }));
    }

    pub fn step(&self) -> Step {
        match [FileRole::Labels, FileRole::Results, FileRole::Profile].map(|role| self.has(role)) {
            _ if self.held.is_empty() => Step::Sample,
            [false, false, false] => Step::Ask("Now add the labels, and the detector's results."),
            [false, false, true] => Step::Ask("Now add the results that this profile is to filter."),
            [true, false, _] => Step::Ask("Now add the detector's results."),
            [false, true, false] => {
                Step::Ask("Now add the labels to fit a profile, or a profile to filter the results.")
            }
            _ => Step::Run,
        }
    }
}

#[cfg(test)]
mod tests {
    use FileRole::*;

    use super::*;

    fn after(drops: &[&[(FileRole, &'static str)]]) -> Shelf<&'static str> {
        let mut shelf = Shelf::default();
        drops.iter().for_each(|files| shelf.take(files.to_vec(), false));
        shelf
    }

    fn names(shelf: &Shelf<&'static str>) -> Vec<&'static str> {
        shelf.all().map(|(_, name)| *name).collect()
    }

    #[test]
    fn a_drops_results_are_all_kept_and_replace_the_last_batch_unless_they_are_added() {
        let mut shelf = after(&[&[(Labels, "gt"), (Results, "old")], &[(Results, "a"), (Results, "b"), (Unused, "x")]]);
        assert_eq!(names(&shelf), ["gt", "a", "b"]);
        shelf.take(vec![(Results, "c")], true);
        assert_eq!(names(&shelf), ["gt", "a", "b", "c"]);
    }

    #[test]
    fn new_labels_take_away_the_names_and_images_of_the_old_ones_but_not_those_that_came_apart() {
        let set = [(Labels, "old"), (Names, "yaml"), (List, "val"), (Image, "jpg"), (Results, "rows")];
        assert_eq!(names(&after(&[&set, &[(Labels, "new")]])), ["rows", "new"]);
        let apart = after(&[&[(Names, "yaml")], &[(Labels, "old")], &[(Image, "jpg")], &[(Labels, "new")]]);
        assert_eq!(names(&apart), ["yaml", "jpg", "new"]);
    }

    #[test]
    fn a_runs_plots_do_not_replace_the_labelled_images() {
        let run = [(Results, "rows"), (Image, "plot")];
        assert_eq!(names(&after(&[&[(Labels, "gt"), (Image, "jpg")], &run])), ["gt", "jpg", "rows"]);
        assert_eq!(names(&after(&[&run])), ["rows", "plot"]);
    }

    #[test]
    fn it_asks_for_what_is_missing() {
        assert_eq!(after(&[&[(ModelProfile, "detr")]]).step(), Step::Sample);
        let mut shelf = after(&[&[(Results, "rows"), (Profile, "saved")]]);
        assert_eq!(shelf.step(), Step::Run);
        shelf.remove(Profile);
        assert!(matches!(shelf.step(), Step::Ask(text) if text.contains("labels")));
        shelf.take(vec![(Labels, "gt")], false);
        assert_eq!(shelf.step(), Step::Run);
        shelf.remove(Results);
        assert!(matches!(shelf.step(), Step::Ask(text) if text.contains("results")));
    }
}
