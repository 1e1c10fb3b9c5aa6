//! The search of `--method auto`: a small population in which every individual also follows its gradient.

use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use super::descent::{Learners, Problem};
use super::genetic::{self, Operators};
use super::{Budget, Fitness, Formula, Observer, Run};
use crate::data::Dataset;
use crate::job::{Job, Rng, Seed};
use crate::model::simd::LANES;

const STEPS_PER_GENERATION: usize = 40;

/// The population and generations of the last stage, which chases the training score itself.
const POLISH: (usize, usize) = (16, 1500);

pub struct Evolution<'a> {
    pub problem: &'a Problem,
    /// `None` lets each axis of each individual have either.
    pub formula: Option<Formula>,
    pub budget: Budget,
    /// The rows whose training accuracy is to be raised at the end, if that is the objective.
    pub polish_on: Option<&'a Dataset>,
}

impl Evolution<'_> {
    /// Every run, in order. If the job is stopped, those that had started, as far as they got.
    pub fn search(&self, seed: Seed, job: &Job, observer: Observer) -> Vec<Run> {
        let job = job.one_of(self.budget.runs);
        let run = |number: usize| {
            let (mut rng, report) = (seed.child(number).rng(), |run: &Run| observer(number, run));
            let Some(data) = self.polish_on else { return self.run(&mut rng, &job, &report).0 };
            let (run, population) = self.run(&mut rng, &job.part(0.2), &report);
            self.polish(data, run, &population, &mut rng, &job.part(0.8), &report)
        };
        (0..self.budget.runs)
            .into_par_iter()
            .with_max_len(1)
            .filter(|&number| number == 0 || !job.is_stopped())
            .map(run)
            .collect()
    }

    fn run(&self, rng: &mut Rng, job: &Job, report: &dyn Fn(&Run)) -> (Run, Vec<Learners>) {
        let mut population: Vec<_> =
            (0..self.budget.population.div_ceil(LANES)).map(|_| self.problem.start(self.formula, rng)).collect();
        let step = job.one_of(self.budget.generations * population.len());
        let mut run =
            Run { best: self.problem.bundle(&population[0]).projection(0), merit: f64::MIN, curve: Vec::new() };
        let mut score = 0.0;
        for generation in 1..=self.budget.generations {
            population
                .iter_mut()
                .for_each(|learners| self.problem.descend(learners, STEPS_PER_GENERATION, |_| u16::MAX, &step));
            let parents = population.clone();
            let mut ranked: Vec<_> =
                (0..parents.len() * LANES).map(|member| (member / LANES, member % LANES)).collect();
            let loss = |&(group, lane): &(usize, usize)| parents[group].loss[lane].min(f32::MAX);
            ranked.sort_by(|a, b| loss(a).total_cmp(&loss(b)));
            let (group, lane) = ranked[0];
            if -f64::from(loss(&ranked[0])) > run.merit {
                (run.best, run.merit) =
                    (self.problem.bundle(&parents[group]).projection(lane), -f64::from(loss(&ranked[0])));
                score = parents[group].score[lane].into();
            }
            run.extend_curve(generation, score);
            report(&run);
            if job.is_stopped() || generation == self.budget.generations {
                break;
            }
            let (fit, unfit) = ranked.split_at(ranked.len() / 2);
            for &(group, lane) in unfit {
                let pair =
                    [(); 2].map(|()| fit[rng.random_range(0..fit.len())]).map(|(group, lane)| (&parents[group], lane));
                self.problem.breed(&mut population[group], lane, pair, rng);
            }
        }
        (run, population)
    }

    /// Evolves the descriptors on the paper's own fitness, by small continuous mutations.
    fn polish(
        &self,
        data: &Dataset,
        smooth: Run,
        population: &[Learners],
        rng: &mut Rng,
        job: &Job,
        report: &dyn Fn(&Run),
    ) -> Run {
        let fitness = Fitness::new(data, smooth.best.formulas);
        let bundles: Vec<_> = population.iter().map(|learners| self.problem.bundle(learners)).collect();
        let others = bundles.iter().flat_map(|bundle| (0..LANES).map(|lane| bundle.projection(lane)));
        let starts: Vec<_> = [smooth.best.clone()]
            .into_iter()
            .chain(others.filter(|other| other.formulas == fitness.formulas))
            .collect();
        let (size, generations) = if fitness.is_approximate() { POLISH } else { (16, 8) };
        let genome = |member: usize| {
            let start = &starts[member % starts.len()];
            (0..2).flat_map(move |axis| {
                data.elements().iter().map(move |element| start.descriptors[axis][element.index()] as f32)
            })
        };
        let operators = Operators { crossover: 0.5, mutation: 0.2, elites: 1, tournament: 2 };
        let mutate = |gene: f32, rng: &mut Rng| {
            (gene * (rng.random::<f32>().powi(2) * rng.sample::<f32, _>(StandardNormal)).exp()).clamp(-1e4, 1e4)
        };
        let joined = |polished: &Run| {
            let mut best = smooth.best.clone();
            for (axis, values) in polished.best.descriptors.iter().enumerate() {
                data.elements()
                    .iter()
                    .zip(values)
                    .for_each(|(element, &value)| best.descriptors[axis][element.index()] = value);
            }
            let later = polished.curve.iter().map(|&(generation, score)| (generation + self.budget.generations, score));
            Run { best, merit: polished.merit, curve: smooth.curve.iter().copied().chain(later).collect() }
        };
        joined(&genetic::evolve(
            &fitness,
            (0..size).flat_map(genome).collect(),
            generations,
            operators,
            mutate,
            rng,
            job,
            &|run| report(&joined(run)),
        ))
    }
}
