//! Conditions as single subjects. A guard learns nothing from one, and stays small.

use rustc_hash::FxHashMap;

use crate::{Cond, Edge, Node, Term, Terms};

const MANY_SUBJECTS: usize = 12;

impl Terms {
    /// An atom that means the same as `cond`, if that tests many subjects, such as the lanes of a vector.
    pub fn as_one_test(&mut self, cond: Cond) -> Option<Cond> {
        let (mut subjects, mut nodes, mut next) = (Vec::new(), vec![cond], 0);
        while subjects.len() < MANY_SUBJECTS {
            let node = *nodes.get(next).filter(|_| next < MANY_SUBJECTS.pow(2))?;
            next += 1;
            subjects.extend(self.subject(node).filter(|it| !subjects.contains(it)));
            for edge in self.edges(node) {
                nodes.extend(Some(edge.target).filter(|it| !nodes.contains(it)));
            }
        }
        Some(self.opaque(cond))
    }

    /// A condition that `cond` implies. It tests only the `kept` bytes, and inputs that are not
    /// bytes, such as lengths and addresses.
    pub fn without_bytes(&mut self, cond: Cond, kept: &[Term]) -> Cond {
        self.projected(cond, kept, &mut FxHashMap::default())
    }

    fn projected(&mut self, cond: Cond, kept: &[Term], done: &mut FxHashMap<Cond, Cond>) -> Cond {
        let Some(subject) = self.subject(cond) else { return cond };
        if let Some(&result) = done.get(&cond) {
            return result;
        }
        let edges: Vec<Edge> = self.edges(cond).collect();
        let is_shown =
            self.is_input(subject) && (self.width(subject) != u8::BITS || kept.contains(&subject));
        let mut result = Cond::FALSE;
        for Edge { low, high, target } in edges {
            let mut rest = self.projected(target, kept, done);
            if is_shown {
                let taken = self.atom(subject, low.into(), high.into());
                rest = self.and(taken, rest);
            }
            result = self.or(result, rest);
        }
        done.insert(cond, result);
        result
    }

    /// An atom that means the same as `cond`.
    pub fn opaque(&mut self, cond: Cond) -> Cond {
        if cond.is_constant() {
            return cond;
        }
        let positive = cond.min(!cond);
        let subject = self.intern(1, Node::Holds(positive));
        let atom = self.atom(subject, 1, 1);
        if cond == positive { atom } else { !atom }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Model;

    fn any_set(terms: &mut Terms, lanes: &[Term]) -> Cond {
        let set: Vec<Cond> = lanes.iter().map(|&lane| terms.non_zero(lane)).collect();
        terms.any(&set)
    }

    #[test]
    fn only_a_test_of_many_subjects_becomes_one() {
        let terms = &mut Terms::new();
        let lanes: Vec<Term> = (0..16).map(|_| terms.variable(8)).collect();
        let (few, many) = (any_set(terms, &lanes[..4]), any_set(terms, &lanes));
        assert_eq!(terms.as_one_test(few), None);
        let one = terms.as_one_test(many).unwrap();
        assert_eq!(terms.as_one_test(!many), Some(!one));
        let mut model = Model::default();
        assert!(!model.holds(terms, one));
        model.set(terms, lanes[9], 1);
        assert!(model.holds(terms, one));
    }

    #[test]
    fn leaving_out_bytes_keeps_what_all_their_values_have_in_common() {
        let terms = &mut Terms::new();
        let (len, first, second) = (terms.variable(64), terms.variable(8), terms.variable(8));
        let (short, long) = (terms.within(len, 1, 4), terms.within(len, 8, 9));
        let (is_first_set, is_second_set) = (terms.non_zero(first), terms.non_zero(second));
        let (then, otherwise) = (terms.and(is_first_set, short), terms.and(!is_first_set, long));
        let either = terms.or(then, otherwise);
        let cond = terms.and(either, is_second_set);
        assert_eq!(terms.without_bytes(cond, &[]), terms.or(short, long));
        assert_eq!(terms.without_bytes(cond, &[first]), either);
    }
}
