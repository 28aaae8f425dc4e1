//! Linear algebra, statistics and the SVM solver. Independent of the application domain.

pub mod linalg;
pub mod stats;
pub mod svm_solver;
