//! The tests of the command and of the list of algorithms. They are one program, so that they are linked once and
//! run side by side.

mod cli;
mod commands;
mod compilers;
mod conformance;
mod estimates;
mod faults;
mod grade;
mod inspect;
mod library;
mod no_gpu;
mod programs;
mod released;
mod zero_one;
