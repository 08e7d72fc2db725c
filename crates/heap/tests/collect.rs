//! The collectors on a graph of plain Rust nodes, checked against a model.

#![expect(unsafe_code, reason = "the test defines its own cells")]

use std::sync::Arc;

use isocov_heap::{
    Collection, Field, Gc, Global, Header, Heap, HeapOptions, Layout, Liveness, Roots, Space,
    StackScan, Traced, Tracer, traced,
};

traced! {
    #[repr(C)]
    struct Node {
        header: Header,
        id: usize,
        next: Field<Option<Gc<Node>>>,
        others: Traced<Vec<Gc<Node>>>,
        /// Its count of owners is the number of nodes that have not been dropped, plus one.
        census: Arc<()>,
    }
}

struct NoRoots;

impl Roots for NoRoots {
    fn trace(&mut self, _: &mut Tracer<'_>) {}
    fn sweep(&mut self, _: &Liveness<'_>) {}
}

fn node(heap: &Heap, space: Space, id: usize, census: &Arc<()>) -> Gc<Node> {
    let header = Header::new(0, Layout::Typed, 0);
    let node = Node {
        header,
        id,
        next: Field::default(),
        others: Traced::default(),
        census: census.clone(),
    };
    // SAFETY: a node starts with a typed header.
    unsafe { heap.allocate_typed(space, node) }
}

fn with_heap(test: impl FnOnce(Heap)) {
    Heap::scoped(HeapOptions { stress: Some(1), ..HeapOptions::default() }, test).unwrap();
}

#[test]
fn a_survivor_is_copied_once_and_then_promoted() {
    with_heap(|mut heap| {
        let handle = Global::new(&heap, node(&heap, Space::Young, 7, &Arc::new(())));
        for is_young in [true, false] {
            heap.collect(Collection::Scavenge, StackScan::Skip, &mut NoRoots).unwrap();
            let node = handle.get(&heap);
            assert_eq!((node.id, heap.is_young(node.as_raw().addr().get())), (7, is_young));
        }
    });
}

#[test]
fn a_borrow_into_a_cell_pins_it() {
    with_heap(|mut heap| {
        let census = Arc::new(());
        let cell = node(&heap, Space::Young, 7, &census);
        let id = std::hint::black_box(&cell.id);
        for collection in [Collection::Scavenge, Collection::Full, Collection::Scavenge] {
            heap.collect(collection, StackScan::Conservative, &mut NoRoots).unwrap();
            assert_eq!((*std::hint::black_box(id), Arc::strong_count(&census)), (7, 2));
        }
    });
}

/// The edges of each node by id, and the nodes that handles hold.
#[derive(Default)]
struct Model {
    next: Vec<Option<usize>>,
    others: Vec<Vec<usize>>,
    held: Vec<Global<Gc<Node>>>,
}

impl Model {
    /// Compares the heap's graph with this one, and counts the reachable nodes.
    fn verify(&self, heap: &Heap) -> usize {
        let mut seen = vec![false; self.next.len()];
        let mut pending: Vec<_> = self.held.iter().map(|handle| handle.get(heap)).collect();
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut seen[node.id], true) {
                assert_eq!(node.next.get().map(|next| next.id), self.next[node.id]);
                assert!(
                    node.others.borrow().iter().map(|other| &other.id).eq(&self.others[node.id])
                );
                pending.extend(node.next.get().iter().chain(node.others.borrow().iter()));
            }
        }
        seen.iter().filter(|&&seen| seen).count()
    }
}

#[test]
fn random_graphs_keep_exactly_what_is_reachable() {
    for seed in 0..8 {
        with_heap(|mut heap| {
            let (mut random, mut model, census) =
                (fastrand::Rng::with_seed(seed), Model::default(), Arc::new(()));
            for id in 0..3000 {
                let space = if random.u8(..8) == 0 { Space::Old } else { Space::Young };
                model.held.push(Global::new(&heap, node(&heap, space, id, &census)));
                model.next.push(None);
                model.others.push(Vec::new());
                let [from, to] =
                    [(); 2].map(|()| model.held[random.usize(..model.held.len())].get(&heap));
                if random.bool() {
                    from.next.set(&heap, Some(to));
                    model.next[from.id] = Some(to.id);
                } else {
                    from.others.borrow_mut(&heap).push(to);
                    model.others[from.id].push(to.id);
                }
                if model.held.len() > 20 {
                    model.held.swap_remove(random.usize(..20));
                }
                match random.u8(..100) {
                    0 => {
                        heap.collect(Collection::Full, StackScan::Skip, &mut NoRoots).unwrap();
                        assert_eq!(
                            model.verify(&heap),
                            Arc::strong_count(&census) - 1,
                            "seed {seed}"
                        );
                    }
                    1..10 => {
                        let scan =
                            if random.bool() { StackScan::Skip } else { StackScan::Conservative };
                        heap.collect(Collection::Scavenge, scan, &mut NoRoots).unwrap();
                        model.verify(&heap);
                    }
                    _ => {}
                }
            }
        });
    }
}
