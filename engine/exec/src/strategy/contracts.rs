//! A proof may rest on a contract only if that holds for the calls that were made. So each is proved by
//! itself, for all arguments. Where that cannot be done, the harness is checked again with the real body.

use std::rc::Rc;

use membound_solver::Work;

use super::check_with_each_seed;
use crate::context::{Setup, Subject};
use crate::diagnosis::Assumption;
use crate::directives::{is_of_coverage, is_of_written_values, proof_alone};
use crate::options::{Leaks, Options, Panics, UnnamedContracts};
use crate::outcome::{
    Contract, ContractRole, Finding, FindingKind, Outcome, Reason, ReasonKind, Stats, Verdict,
};

/// The proof of one contract may take about this part of the time allowed.
const SHARE: u64 = 4;

const PATTERNS: &str = "not all of its parameters are plain names";

const INVALID: &str = "a target of `modifies` may hold an invalid value after the call";

/// Either way is often quick where the other is hopeless, so both get a short try first.
const FIRST_TRY: [Work; 2] = [Work::millis(300), Work::millis(1500)];

pub(super) fn check_with_contracts(setup: Setup) -> Outcome {
    let most = setup.options().effort.map_or(Work::UNLIMITED, Work::taking);
    let by_contract = check_with_each_seed(&setup, most);
    let first = confirm(setup.clone(), by_contract.clone(), FIRST_TRY);
    if first.verdict() != Verdict::Inconclusive || by_contract.verdict() == Verdict::Inconclusive {
        return first;
    }
    let last_try = [Work::taking(setup.options().timeout) / SHARE, Work::UNLIMITED];
    confirm(setup, Outcome { stats: first.stats, ..by_contract }, last_try)
}

/// The entry is a function with a contract.
pub(super) fn check_alone(setup: Setup) -> Outcome {
    let (function, options) = (setup.entry(), Rc::new(setup.options().clone()));
    let entry = setup.program().with(|program| proof_alone(program, function));
    let unsupported =
        |message| Reason { kind: ReasonKind::Unsupported, message, stack: setup.harness_stack() };
    let Some(entry) = entry else { return Outcome::doubted(unsupported(PATTERNS.to_owned())) };
    let alone = setup.for_contract(entry, Subject { harness: function, function }, options);
    let mut outcome = check_with_each_seed(&alone, Work::UNLIMITED);
    // Behind a raw pointer the value may have been invalid from the start, which is no fault.
    let is_of_value =
        |it: &mut Finding| it.stack.iter().any(|it| is_of_written_values(&it.function));
    let invalid = outcome.findings.extract_if(.., is_of_value);
    outcome.reasons.extend(invalid.map(|_| unsupported(INVALID.to_owned())));
    // Its own recursive calls go by the contract.
    let limits = outcome.contracts.iter().filter_map(|it| it.beyond_proof.clone());
    outcome.reasons.extend(limits.map(unsupported).collect::<Vec<_>>());
    outcome
}

/// Takes the work that the proof of each contract may do, and that for each check with real bodies.
fn confirm(
    mut setup: Setup,
    mut outcome: Outcome,
    [for_contract, for_bodies]: [Work; 2],
) -> Outcome {
    let (mut proved, mut remarks, mut stats) = (Vec::new(), Vec::new(), Stats::default());
    loop {
        let is_uncovered =
            outcome.findings.iter().flat_map(|it| &it.stack).any(|it| is_of_coverage(&it.function));
        // A call by contract counts as reading all that it could, which the body may not do.
        let may_overread = outcome.findings.iter().any(|it| it.kind == FindingKind::Aliasing);
        let is_proof = outcome.verdict() == Verdict::Proved || is_uncovered || may_overread;
        let mut is_settled = true;
        for contract in
            outcome.contracts.iter().filter(|it| is_proof && it.role == ContractRole::Used)
        {
            let why = match &contract.beyond_proof {
                _ if is_uncovered => {
                    Some("a reference leads to a value that is not valid".to_owned())
                }
                _ if may_overread => Some("aliasing depends on what it reads".to_owned()),
                _ if setup.options().panics == Panics::Expected => {
                    Some("a run that panics must be a real one".to_owned())
                }
                None if proved.contains(&contract.symbol) => continue,
                None => prove_alone(&setup, contract, for_contract, &mut remarks, &mut stats).err(),
                Some(why) => Some(why.clone()),
            };
            let Some(why) = why else {
                proved.push(contract.symbol);
                continue;
            };
            remarks.push(Assumption::RanBody(contract.function.clone(), why).message());
            (setup, is_settled) = (setup.distrusting(&contract.function), false);
        }
        stats += outcome.stats;
        if is_settled {
            outcome
                .contracts
                .iter_mut()
                .for_each(|it| it.is_proved_alone = proved.contains(&it.symbol));
            for remark in remarks {
                if !outcome.assumptions.contains(&remark) {
                    outcome.assumptions.push(remark);
                }
            }
            return Outcome { stats, ..outcome };
        }
        outcome = check_with_each_seed(&setup, for_bodies);
    }
}

/// Adds what the proof assumes. The error says why there is none.
fn prove_alone(
    setup: &Setup,
    contract: &Contract,
    most: Work,
    assumptions: &mut Vec<String>,
    stats: &mut Stats,
) -> Result<(), String> {
    let function = contract.symbol;
    let entry = setup.program().with(|program| proof_alone(program, function));
    let entry = entry.ok_or(PATTERNS)?;
    let options = Options {
        panics: if contract.may_panic { Panics::Accepted } else { Panics::Fail },
        leaks: Leaks::Fail,
        unnamed_contracts: UnnamedContracts::Ignored,
        unwind: None,
        ..setup.options().clone()
    };
    let alone =
        setup.for_contract(entry, Subject { harness: setup.entry(), function }, Rc::new(options));
    let mut outcome = check_with_each_seed(&alone, most);
    *stats += outcome.stats;
    let findings = outcome.findings.iter().map(|it| format!("on some arguments: {}", it.message));
    let reason = |it: &Reason| match it.kind {
        ReasonKind::Timeout => {
            "its proof for all arguments did not end in its share of the time".to_owned()
        }
        _ => it.message.clone(),
    };
    let limits = outcome.contracts.iter().filter_map(|it| it.beyond_proof.clone());
    // The caller's handlers would run then, and its blocks might be lost.
    let exits = outcome.contracts.iter().filter(|it| it.may_exit);
    let limits = limits.chain(exits.map(|_| "it may end the process".to_owned()));
    let why = findings.chain(outcome.reasons.iter().map(reason)).chain(limits).next();
    why.map_or(Ok(()), Err).map(|()| assumptions.append(&mut outcome.assumptions))
}
