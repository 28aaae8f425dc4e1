//! Minimum cut on a four-connected grid, by Boykov and Kolmogorov's augmenting-path algorithm (2004).

use std::collections::VecDeque;

// Directions are ordered so that `direction ^ 1` is the opposite direction.
const RIGHT: usize = 0;
const LEFT: usize = 1;
const DOWN: usize = 2;
const UP: usize = 3;
// The values of `parent_direction` for a node whose parent is its tree's terminal, and for a node with no parent.
const TERMINAL: u8 = 4;
const ORPHAN: u8 = 5;

#[derive(Clone, Copy, Default, PartialEq)]
enum SearchTree {
    #[default]
    Free,
    Source,
    Sink,
}

#[derive(Clone, Copy, Default)]
struct FlowNode {
    /// The residual capacity in each direction.
    capacity: [i16; 4],
    /// The residual capacity from the source if positive, and to the sink if negative.
    excess: i16,
    tree: SearchTree,
    parent_direction: u8,
    /// The iteration in which the path to the terminal was last validated. `depth` is its length at that time.
    checked_iteration: u32,
    depth: u32,
}

/// Labels the cells of a row-major grid so as to minimise the cost of the labels plus the weights of the links between
/// differently labelled neighbours.
///
/// For each cell, `unary_terms` holds the cost of `false` minus the cost of `true`, and `link_weights` holds the
/// weights of the links to the right and downwards.
pub fn compute_min_cut(width: usize, unary_terms: &[i16], link_weights: &[[i16; 2]]) -> Vec<bool> {
    // A padding row of unlinked nodes above and below the grid removes the need for border tests.
    let stride = width as isize;
    let mut nodes = vec![FlowNode::default(); unary_terms.len() + 2 * width];
    for (cell_index, (&excess, &[right, down])) in unary_terms.iter().zip(link_weights).enumerate() {
        let index = cell_index + width;
        let right = if (cell_index + 1).is_multiple_of(width) {
            0
        } else {
            right
        };
        let down = if cell_index + width >= unary_terms.len() {
            0
        } else {
            down
        };
        nodes[index].capacity[RIGHT] = right;
        nodes[index + 1].capacity[LEFT] = right;
        nodes[index].capacity[DOWN] = down;
        nodes[index + width].capacity[UP] = down;
        nodes[index].tree = match excess {
            1.. => SearchTree::Source,
            0 => SearchTree::Free,
            _ => SearchTree::Sink,
        };
        nodes[index].excess = excess;
        nodes[index].parent_direction = TERMINAL;
        nodes[index].depth = 1;
    }
    let cell_nodes = width..width + unary_terms.len();
    let mut solver = MaxFlowSolver {
        nodes,
        neighbour_offsets: [1, -1, stride, -stride],
        active_nodes: VecDeque::new(),
        orphans: VecDeque::new(),
        iteration: 0,
    };
    let is_on_tree_boundary = |&index: &usize| {
        (0..4).any(|direction| solver.nodes[solver.get_neighbour(index, direction)].tree != solver.nodes[index].tree)
    };
    solver.active_nodes = cell_nodes.clone().filter(is_on_tree_boundary).collect();
    while let Some((source_index, direction)) = solver.grow_trees() {
        solver.iteration += 1;
        solver.augment_path(source_index, direction);
        while let Some(orphan) = solver.orphans.pop_front() {
            solver.adopt_orphan(orphan);
        }
    }
    solver.nodes[cell_nodes]
        .iter()
        .map(|node| node.tree == SearchTree::Source)
        .collect()
}

struct MaxFlowSolver {
    nodes: Vec<FlowNode>,
    neighbour_offsets: [isize; 4],
    active_nodes: VecDeque<usize>,
    orphans: VecDeque<usize>,
    iteration: u32,
}

impl MaxFlowSolver {
    fn get_neighbour(&self, index: usize, direction: u8) -> usize {
        index.wrapping_add_signed(self.neighbour_offsets[usize::from(direction)])
    }

    /// The link that carries flow when `tree` grows from node `index` in `direction`, as its tail node and its
    /// direction.
    fn get_link(&self, tree: SearchTree, index: usize, direction: u8) -> (usize, u8) {
        if tree == SearchTree::Source {
            (index, direction)
        } else {
            (self.get_neighbour(index, direction), direction ^ 1)
        }
    }

    fn get_capacity(&self, (index, direction): (usize, u8)) -> i16 {
        self.nodes[index].capacity[usize::from(direction)]
    }

    fn push_flow(&mut self, (index, direction): (usize, u8), amount: i16) {
        let neighbour = self.get_neighbour(index, direction);
        self.nodes[index].capacity[usize::from(direction)] -= amount;
        self.nodes[neighbour].capacity[usize::from(direction ^ 1)] += amount;
    }

    /// Grows both trees until they meet, and returns the link from the source tree to the sink tree.
    fn grow_trees(&mut self) -> Option<(usize, u8)> {
        while let Some(&index) = self.active_nodes.front() {
            let FlowNode {
                tree,
                checked_iteration,
                depth,
                ..
            } = self.nodes[index];
            for direction in (0..4).filter(|_| tree != SearchTree::Free) {
                let link = self.get_link(tree, index, direction);
                if self.get_capacity(link) == 0 {
                    continue;
                }
                let neighbour = self.get_neighbour(index, direction);
                if self.nodes[neighbour].tree == SearchTree::Free {
                    self.nodes[neighbour] = FlowNode {
                        tree,
                        parent_direction: direction ^ 1,
                        checked_iteration,
                        depth: depth + 1,
                        ..self.nodes[neighbour]
                    };
                    self.active_nodes.push_back(neighbour);
                } else if self.nodes[neighbour].tree != tree {
                    return Some(link);
                }
            }
            self.active_nodes.pop_front();
        }
        None
    }

    fn augment_path(&mut self, source_index: usize, direction: u8) {
        let endpoints = [
            (SearchTree::Source, source_index),
            (SearchTree::Sink, self.get_neighbour(source_index, direction)),
        ];
        let mut bottleneck = self.get_capacity((source_index, direction));
        for (tree, mut index) in endpoints {
            while let parent_direction @ ..TERMINAL = self.nodes[index].parent_direction {
                index = self.get_neighbour(index, parent_direction);
                bottleneck = bottleneck.min(self.get_capacity(self.get_link(tree, index, parent_direction ^ 1)));
            }
            bottleneck = bottleneck.min(self.nodes[index].excess.abs());
        }
        self.push_flow((source_index, direction), bottleneck);
        for (tree, mut index) in endpoints {
            while let parent_direction @ ..TERMINAL = self.nodes[index].parent_direction {
                let link = self.get_link(tree, self.get_neighbour(index, parent_direction), parent_direction ^ 1);
                self.push_flow(link, bottleneck);
                if self.get_capacity(link) == 0 {
                    self.mark_orphan(index);
                }
                index = self.get_neighbour(index, parent_direction);
            }
            self.nodes[index].excess -= if tree == SearchTree::Source {
                bottleneck
            } else {
                -bottleneck
            };
            if self.nodes[index].excess == 0 {
                self.mark_orphan(index);
            }
        }
    }

    fn mark_orphan(&mut self, index: usize) {
        self.nodes[index].parent_direction = ORPHAN;
        self.orphans.push_back(index);
    }

    /// Attaches the orphan `index` to the shallowest valid parent in its tree, or frees it and orphans its children.
    fn adopt_orphan(&mut self, index: usize) {
        let tree = self.nodes[index].tree;
        let mut best_parent: Option<(u32, u8)> = None;
        for direction in 0..4 {
            let neighbour = self.get_neighbour(index, direction);
            if self.nodes[neighbour].tree == tree
                && self.get_capacity(self.get_link(tree, neighbour, direction ^ 1)) > 0
                && let Some(depth) = self.compute_depth(neighbour)
                && best_parent.is_none_or(|(min_depth, _)| depth < min_depth)
            {
                best_parent = Some((depth, direction));
            }
        }
        if let Some((depth, parent_direction)) = best_parent {
            self.nodes[index] = FlowNode {
                parent_direction,
                checked_iteration: self.iteration,
                depth: depth + 1,
                ..self.nodes[index]
            };
            return;
        }
        self.nodes[index].tree = SearchTree::Free;
        for direction in 0..4 {
            let neighbour = self.get_neighbour(index, direction);
            if self.nodes[neighbour].tree == tree {
                if self.get_capacity(self.get_link(tree, neighbour, direction ^ 1)) > 0 {
                    self.active_nodes.push_back(neighbour);
                }
                if self.nodes[neighbour].parent_direction == direction ^ 1 {
                    self.mark_orphan(neighbour);
                }
            }
        }
    }

    /// The length of the path from `start_index` to its terminal, or `None` if the path contains an orphan.
    fn compute_depth(&mut self, start_index: usize) -> Option<u32> {
        let mut index = start_index;
        let mut step_count = 0;
        let total_depth = loop {
            match self.nodes[index] {
                FlowNode {
                    parent_direction: ORPHAN,
                    ..
                } => return None,
                FlowNode {
                    parent_direction: TERMINAL,
                    ..
                } => break step_count + 1,
                FlowNode {
                    checked_iteration,
                    depth,
                    ..
                } if checked_iteration == self.iteration => break step_count + depth,
                FlowNode { parent_direction, .. } => {
                    index = self.get_neighbour(index, parent_direction);
                    step_count += 1;
                }
            }
        };
        index = start_index;
        for step in 0..step_count {
            self.nodes[index].checked_iteration = self.iteration;
            self.nodes[index].depth = total_depth - step;
            index = self.get_neighbour(index, self.nodes[index].parent_direction);
        }
        Some(total_depth)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const WIDTH: usize = 4;
    const CELL_COUNT: usize = 12;

    fn compute_energy(unary_terms: &[i16], link_weights: &[[i16; 2]], get_label: impl Fn(usize) -> bool) -> i16 {
        let mut energy = 0;
        for (index, &[right_weight, down_weight]) in link_weights.iter().enumerate() {
            if index % WIDTH < WIDTH - 1 && get_label(index) != get_label(index + 1) {
                energy += right_weight;
            }
            if index + WIDTH < CELL_COUNT && get_label(index) != get_label(index + WIDTH) {
                energy += down_weight;
            }
            if get_label(index) {
                energy -= unary_terms[index];
            }
        }
        energy
    }

    proptest! {
        #![proptest_config(crate::create_proptest_config(300))]
        #[test]
        fn min_cut_matches_exhaustive_search(
            unary_terms in prop::collection::vec(-9_i16..10, CELL_COUNT),
            link_weights in prop::collection::vec([0_i16..8, 0_i16..8], CELL_COUNT),
        ) {
            let labels = compute_min_cut(WIDTH, &unary_terms, &link_weights);
            let energy = compute_energy(&unary_terms, &link_weights, |index| labels[index]);
            let min_energy = (0..1 << CELL_COUNT)
                .map(|bits| compute_energy(&unary_terms, &link_weights, |index| bits >> index & 1 == 1))
                .min();
            prop_assert_eq!(Some(energy), min_energy);
        }
    }
}
