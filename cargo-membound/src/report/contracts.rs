//! The contracts that a verdict checks or rests on, and which of those the run has proved.

use serde::{Deserialize, Serialize};

use super::{Outcome, Report, Verdict};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contract {
    pub function: String,
    pub role: Role,
    /// If it is checked, whether the body may unwind. If it is used, whether that was allowed for.
    pub may_panic: bool,
    /// Whether it was proved for all arguments, or a harness of the run proves it and none that checks it fails.
    #[serde(default)]
    pub proved: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Checked,
    Used,
}

impl From<membound_exec::Contract> for Contract {
    fn from(
        membound_exec::Contract { function, role, may_panic, is_proved_alone, .. }: membound_exec::Contract,
    ) -> Self {
        let role = match role {
            membound_exec::ContractRole::Checked => Role::Checked,
            membound_exec::ContractRole::Used => Role::Used,
        };
        Contract { function, role, may_panic, proved: is_proved_alone }
    }
}

impl Outcome {
    /// A function that was replaced in the check, which a native run cannot do.
    pub fn replaced_function(&self) -> Option<&str> {
        let used = self.contracts.iter().filter(|contract| contract.role == Role::Used);
        self.stubbed.iter().chain(used.map(|contract| &contract.function)).next().map(|it| &**it)
    }
}

impl Report {
    /// Marks the contracts that harnesses have proved. It may be done again with more harnesses.
    pub fn account_for_contracts(&mut self) {
        let mut checks = Vec::new();
        for outcome in self.harnesses.iter().map(|harness| &harness.outcome) {
            let checked = outcome.contracts.iter().filter(|it| it.role == Role::Checked);
            checks.extend(checked.map(|contract| (contract.clone(), outcome.verdict)));
        }
        for contract in self.harnesses.iter_mut().flat_map(|it| &mut it.outcome.contracts) {
            let has = |wanted| {
                checks
                    .iter()
                    .any(|(it, verdict)| it.function == contract.function && *verdict == wanted)
            };
            contract.proved = (contract.proved || has(Verdict::Proved)) && !has(Verdict::Failed);
        }
    }
}
