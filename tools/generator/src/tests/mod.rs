mod evaluation;
mod programs;
mod shapes;
