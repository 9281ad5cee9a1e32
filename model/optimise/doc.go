// Package optimise minimises a function within a box, by swarms or by its gradient.
//
// Every optimiser spends the same budget of evaluations, so that they can be
// compared. Each draws from one seeded generator, so that training repeats, and
// returns the best point that it saw. Schedules follow the share of the budget spent.
package optimise
