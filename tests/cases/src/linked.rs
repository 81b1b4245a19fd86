//! Questions about linked nodes.

use membound::{any_where, mem};
use std::ptr::null;

/// Three nodes whose two links each are null, or lead to any of them.
fn with_nodes(ask: impl Fn(*const Node, [[usize; 2]; 3])) {
    let links = [(); 3].map(|()| [(); 2].map(|()| any_where(|it: &u8| *it <= 3) as usize));
    let mut nodes = [(); 3].map(|()| Node([null(); 2]));
    let start = nodes.as_mut_ptr();
    for (index, links) in links.iter().enumerate() {
        let link = |to| if to == 3 { null() } else { start.wrapping_add(to).cast_const() };
        unsafe { (*start.add(index)).0 = links.map(link) };
    }
    ask(start, links);
}

struct Node([*const Node; 2]);

/// expect: proved
#[membound::proof]
fn list_has_no_cycle() {
    with_nodes(|head, links| {
        let last = (0..3).fold(0, |at, _| if at == 3 { 3 } else { links[at][0] });
        assert!(mem::is_list(head, |node: &Node| node.0[0]) == (last == 3));
    });
}

/// expect: failed assertion
#[membound::proof]
fn list_has_a_freed_node() {
    let freed = Box::into_raw(Box::new(Node([null(); 2])));
    drop(unsafe { Box::from_raw(freed) });
    assert!(mem::is_list(&Node([freed; 2]), |node: &Node| node.0[0])); // fails here
}

/// expect: proved
#[membound::proof]
fn shared_node_makes_a_dag_and_no_tree() {
    let (leaf, other) = (Node([null(); 2]), Node([null(); 2]));
    let children = |node: &Node| node.0;
    assert!(mem::is_tree(&Node([&leaf, &other]), children));
    assert!(!mem::is_tree(&Node([&leaf, &leaf]), children));
    assert!(mem::is_dag(&Node([&leaf, &leaf]), children));
}

/// expect: failed assertion
#[membound::proof]
fn cycle_makes_no_dag() {
    let mut node = Node([null(); 2]);
    let root = &raw mut node;
    unsafe { (*root).0[1] = root };
    assert!(mem::is_dag(root, |node: &Node| node.0)); // fails here
}
