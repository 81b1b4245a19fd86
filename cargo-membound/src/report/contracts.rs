//! The contracts that a verdict checks or rests on, and which of those the run has proved.

use serde::{Deserialize, Serialize};

use super::{Outcome, Report, Verdict};

/// How each assumption that this file makes begins.
const ASSUMED: &str = "the contract of `";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contract {
    pub function: String,
    pub role: Role,
    /// If it is checked, whether the body may unwind. If it is used, whether that was allowed for.
    pub may_panic: bool,
    /// Whether a harness of the run proves it and none that checks it fails.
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
        membound_exec::Contract { function, role, may_panic }: membound_exec::Contract,
    ) -> Self {
        let role = match role {
            membound_exec::ContractRole::Checked => Role::Checked,
            membound_exec::ContractRole::Used => Role::Used,
        };
        Contract { function, role, may_panic, proved: false }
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
    /// Lists each contract that is used among the assumptions. It may be done again with more harnesses.
    pub fn account_for_contracts(&mut self) {
        let mut checks = Vec::new();
        for outcome in self.harnesses.iter().map(|harness| &harness.outcome) {
            let checked = outcome.contracts.iter().filter(|it| it.role == Role::Checked);
            checks.extend(checked.map(|contract| (contract.clone(), outcome.verdict)));
        }
        for Outcome { contracts, assumptions, .. } in
            self.harnesses.iter_mut().map(|harness| &mut harness.outcome)
        {
            assumptions.retain(|text| !text.starts_with(ASSUMED));
            let own: Vec<String> = (contracts.iter().filter(|it| it.role == Role::Checked))
                .map(|contract| contract.function.clone())
                .collect();
            for contract in contracts {
                let checks = || checks.iter().filter(|(it, _)| it.function == contract.function);
                let has = |wanted| checks().any(|&(_, verdict)| verdict == wanted);
                let (is_refuted, is_proved) = (has(Verdict::Failed), has(Verdict::Proved));
                let overlooks_panic = !contract.may_panic && checks().any(|(it, _)| it.may_panic);
                contract.proved = is_proved && !is_refuted;
                if own.contains(&contract.function) {
                    continue;
                }
                let claim = if is_refuted {
                    "holds, though a harness of this run that checks it fails"
                } else if !is_proved {
                    "holds, which no harness of this run proved"
                } else if overlooks_panic {
                    "holds and the function does not panic, which its proof does not show"
                } else {
                    "holds for these calls, as it does for the inputs of its proof"
                };
                assumptions.push(format!("{ASSUMED}{}` {claim}", contract.function));
            }
        }
    }
}
