mod edges;
mod folding;
mod rounding;
