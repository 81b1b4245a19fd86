//! std's collections and text on open inputs. Each is proved.

use std::collections::{BTreeSet, HashMap, VecDeque};

use membound::{any, any_string, any_vec};

#[membound::proof]
fn btree_set_of_3_keys() {
    let keys: [u8; 3] = any();
    let mut set: BTreeSet<u8> = BTreeSet::new();
    keys.iter().for_each(|&key| _ = set.insert(key));
    assert!(keys.iter().all(|key| set.contains(key)));
}

#[membound::proof]
fn hash_map_of_8_values() {
    let values: [u64; 8] = any();
    let map: HashMap<usize, u64> = values.into_iter().enumerate().collect();
    assert!((0..8).all(|key| map[&key] == values[key]));
}

#[membound::proof]
fn deque_of_6_operations() {
    let mut deque: VecDeque<u8> = VecDeque::new();
    for _ in 0..6 {
        match any::<u8>() % 3 {
            0 => deque.push_back(any()),
            1 => deque.push_front(any()),
            _ => _ = deque.pop_front(),
        }
    }
    assert!(deque.len() <= 6);
}

#[membound::proof]
fn sort_of_5_bytes() {
    let mut bytes: Vec<u8> = any_vec::<u8, 5>();
    bytes.sort();
    assert!(bytes.is_sorted());
}

#[membound::proof]
fn trim_of_4_bytes() {
    let text: String = any_string::<4>();
    assert!(!text.trim().starts_with(' '));
}

#[membound::proof]
fn format_and_parse() {
    let number: u8 = any();
    assert_eq!(format!("{number}").parse(), Ok(number));
}
