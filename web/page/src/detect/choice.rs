//! Which photo and profile the Detect view is asked for, and which it shows. `F` stands for a file.

/// A photo, and a profile in place of the model's own.
#[derive(Clone, Debug, PartialEq)]
pub struct Request<F> {
    pub photo: Option<F>,
    pub profile: Option<F>,
}

/// A request that has failed can be tried again, but nothing of it goes into the next one.
pub struct Choice<F> {
    /// The newest, whether or not it has been answered.
    asked: Request<F>,
    /// The last that worked, with what the attributes have named since.
    sound: Request<F>,
    shown: Request<F>,
    has_failed: bool,
}

impl<F> Default for Choice<F> {
    fn default() -> Self {
        let nothing = || Request { photo: None, profile: None };
        Self { asked: nothing(), sound: nothing(), shown: nothing(), has_failed: false }
    }
}

impl<F: Clone + PartialEq> Choice<F> {
    pub fn asked(&self) -> &Request<F> {
        &self.asked
    }

    pub fn shown(&self) -> &Request<F> {
        &self.shown
    }

    /// The profile that the next photo will get.
    pub fn profile(&self) -> Option<&F> {
        if self.has_failed { &self.sound } else { &self.asked }.profile.as_ref()
    }

    /// The request, for the visitor to change.
    pub fn change(&mut self) -> &mut Request<F> {
        if std::mem::take(&mut self.has_failed) {
            self.asked = self.sound.clone();
        }
        &mut self.asked
    }

    /// A change by the element's attributes, which stands even if it fails.
    pub fn impose(&mut self, change: &dyn Fn(&mut Request<F>)) {
        change(self.change());
        change(&mut self.sound);
    }

    /// Takes up the newest request, which may be one that failed.
    pub fn begin(&mut self) -> Request<F> {
        self.has_failed = false;
        self.asked.clone()
    }

    pub fn fail(&mut self) {
        self.has_failed = true;
    }

    /// Its boxes are on screen. It says whether they are by another profile that the visitor chose, whose own budget then
    /// takes over.
    pub fn succeed(&mut self) -> bool {
        let is_new_profile = self.asked.profile != self.sound.profile;
        self.sound = self.asked.clone();
        self.shown = self.asked.clone();
        is_new_profile
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn showing(photo: &'static str) -> Choice<&'static str> {
        let mut choice = Choice::default();
        choice.impose(&|request| request.photo = Some(photo));
        assert!(!choice.succeed());
        choice
    }

    #[test]
    fn a_refused_profile_leaves_the_budget_and_the_next_photo_alone() {
        let mut choice = showing("cat");
        choice.change().profile = Some("wrong");
        choice.fail();
        assert_eq!(choice.profile(), None);
        choice.change().photo = Some("dog");
        assert_eq!(choice.begin(), Request { photo: Some("dog"), profile: None });
        assert!(!choice.succeed());
    }

    #[test]
    fn a_refused_photo_is_not_the_one_that_the_next_profile_is_tried_on() {
        let mut choice = showing("cat");
        choice.change().photo = Some("pdf");
        choice.fail();
        assert_eq!(choice.shown().photo, Some("cat"));
        choice.change().profile = Some("mine");
        assert_eq!(choice.begin(), Request { photo: Some("cat"), profile: Some("mine") });
        assert!(choice.succeed());
    }

    #[test]
    fn trying_again_takes_all_that_failed() {
        let mut choice = showing("cat");
        *choice.change() = Request { photo: Some("dog"), profile: Some("mine") };
        choice.fail();
        assert_eq!(choice.begin(), Request { photo: Some("dog"), profile: Some("mine") });
    }

    #[test]
    fn an_attributes_profile_outlasts_a_failure_and_keeps_the_budget() {
        let mut choice = Choice::default();
        choice.impose(&|request| *request = Request { photo: Some("gone"), profile: Some("the page's") });
        choice.fail();
        choice.change().photo = Some("cat");
        assert_eq!(choice.begin().profile, Some("the page's"));
        assert!(!choice.succeed());
    }
}
