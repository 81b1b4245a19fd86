//! Questions about linked nodes. They are ordinary loops, which read only what [`can_read`] allows.

use alloc::vec::Vec;
use core::ptr::NonNull;

use crate::mem::can_read;

/// A pointer to a node, or to none.
pub trait Link<T> {
    fn target(self) -> *const T;
}

macro_rules! links {
    ($($type:ty => |$link:ident| $target:expr,)*) => {$(
        impl<T> Link<T> for $type {
            fn target(self) -> *const T {
                let $link = self;
                $target
            }
        }
    )*};
}

links! {
    *const T => |link| link,
    *mut T => |link| link,
    NonNull<T> => |link| link.as_ptr(),
    &T => |link| link,
}

impl<T, L: Link<T>> Link<T> for Option<L> {
    fn target(self) -> *const T {
        self.map_or(core::ptr::null(), L::target)
    }
}

fn node<'a, T>(pointer: *const T) -> Option<&'a T> {
    // SAFETY: it is aligned and live. Whether what is read of it is initialized is checked there.
    (!pointer.is_null() && can_read(pointer, 1)).then(|| unsafe { &*pointer })
}

/// Whether `next` leads from `head` to null, through live nodes.
pub fn is_list<'a, T: 'a, L: Link<T>>(head: impl Link<T>, next: impl Fn(&'a T) -> L) -> bool {
    is_segment(head, core::ptr::null(), next)
}

/// Whether `next` leads from `from` to `to`, through live nodes. `to` itself need not be one.
pub fn is_segment<'a, T: 'a, L: Link<T>>(
    from: impl Link<T>,
    to: impl Link<T>,
    next: impl Fn(&'a T) -> L,
) -> bool {
    let (mut at, to) = (from.target(), to.target());
    // In a cycle, one that goes at half the pace is caught up with.
    let (mut behind, mut is_its_turn) = (at, false);
    while at != to {
        let Some(current) = node(at) else { return false };
        at = next(current).target();
        if is_its_turn {
            // SAFETY: `at` has been there.
            behind = next(unsafe { &*behind }).target();
        }
        is_its_turn = !is_its_turn;
        if at == behind {
            return false;
        }
    }
    true
}

/// Whether `children` leads from `root` to live nodes only, and to each by one way.
pub fn is_tree<'a, T: 'a, C>(root: impl Link<T>, children: impl Fn(&'a T) -> C) -> bool
where
    C: IntoIterator<Item: Link<T>>,
{
    visit(root.target(), &children, &mut Vec::new(), false)
}

/// Whether `children` leads from `root` to live nodes only, and from none of them back to itself.
pub fn is_dag<'a, T: 'a, C>(root: impl Link<T>, children: impl Fn(&'a T) -> C) -> bool
where
    C: IntoIterator<Item: Link<T>>,
{
    visit(root.target(), &children, &mut Vec::new(), true)
}

/// `barred` has the nodes that must not be met again.
fn visit<'a, T: 'a, C>(
    at: *const T,
    children: &impl Fn(&'a T) -> C,
    barred: &mut Vec<*const T>,
    may_share: bool,
) -> bool
where
    C: IntoIterator<Item: Link<T>>,
{
    let Some(current) = node(at).filter(|_| !barred.contains(&at)) else { return at.is_null() };
    barred.push(at);
    let holds = children(current)
        .into_iter()
        .all(|child| visit(child.target(), children, barred, may_share));
    barred.pop_if(|_| may_share);
    holds
}
