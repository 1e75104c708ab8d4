//! `lib/generated.d.ts` declares every type that crosses to JavaScript. `npm run types` rewrites it.

use std::collections::BTreeMap;
use std::{env, fs};

use tooltime_app::{command, experiment, extension, lab, stream};
use tooltime_core::classify::input::Budget;
use tooltime_core::coach::Guidance;
use tooltime_core::compare::{Estimate, Metric};
use tooltime_core::wire;
use ts_rs::{Config, TS, TypeVisitor};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../lib/generated.d.ts");
const HEADER: &str = "// Generated from the Rust types by `npm run types`. Do not edit.\n";

/// The declarations of some types, and of all the types that they hold, by name.
struct Declarations(Config, BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        T::visit_generics(self);
        if T::output_path().is_some() {
            let declaration = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.0));
            match self.1.insert(T::ident(&self.0), declaration.clone()) {
                Some(earlier) => assert_eq!(earlier, declaration, "two types have one name"),
                None => T::visit_dependencies(self),
            }
        }
    }
}

#[test]
fn the_declarations_are_up_to_date() {
    let mut all = Declarations(Config::new().with_large_int("number"), BTreeMap::new());
    all.visit::<command::Command>();
    all.visit::<command::CommandResult>();
    all.visit::<stream::StreamRequest>();
    all.visit::<stream::Piece>();
    all.visit::<lab::SetNames>();
    all.visit::<lab::RecorderRequest>();
    all.visit::<lab::TaskResult>();
    all.visit::<tooltime_core::record::TurnEvent>();
    all.visit::<tooltime_core::analyze::budget::Breach>();
    all.visit::<tooltime_core::analyze::budget::BudgetName>();
    all.visit::<lab::Decoding>();
    all.visit::<lab::FormatRequest>();
    all.visit::<lab::Compared>();
    all.visit::<experiment::PlanRequest>();
    all.visit::<experiment::Plan>();
    all.visit::<experiment::SpendingRequest>();
    all.visit::<experiment::Spending>();
    all.visit::<experiment::ArmRequest>();
    all.visit::<experiment::ArmTraces>();
    all.visit::<extension::Settings>();
    all.visit::<extension::TaskStart>();
    all.visit::<extension::TaskEvent>();
    all.visit::<extension::TaskEnd>();
    all.visit::<extension::Entries>();
    all.visit::<extension::Question>();
    all.visit::<extension::Footer>();
    all.visit::<extension::FooterRequest>();
    all.visit::<extension::Setting>();
    all.visit::<extension::SettingRequest>();
    all.visit::<extension::Answer>();
    all.visit::<extension::StatusRequest>();
    all.visit::<extension::Status>();
    all.visit::<extension::ImportRequest>();
    all.visit::<extension::Imported>();
    all.visit::<lab::AdvisedAnalysis>();
    all.visit::<wire::detectors::SetInfo>();
    all.visit::<wire::eval_summary::EvalSummary>();
    all.visit::<wire::hosted::SetDeclaration>();
    all.visit::<wire::earlier_calls::EarlierCallFacts>();
    all.visit::<wire::hosted::HostMessage>();
    all.visit::<wire::hosted::HostedFlag>();
    all.visit::<Budget>();
    all.visit::<Guidance>();
    all.visit::<Metric>();
    all.visit::<Estimate>();

    let text = all.1.into_values().fold(HEADER.to_owned(), |text, declaration| text + "\n" + &declaration);
    let text: String = text.lines().map(|line| line.trim_end().to_owned() + "\n").collect();
    if env::var_os("UPDATE_TYPES").is_some() {
        fs::write(FILE, &text).unwrap();
    }
    assert!(fs::read_to_string(FILE).unwrap().lines().eq(text.lines()), "run `npm run types`");
}
