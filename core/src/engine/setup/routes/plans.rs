//! Chooses, among the edges from a situation, those that agents take.

use std::collections::BTreeMap;

use super::search::{Distance, Edge, Measures, Mover, Situation};
use super::{Move, Plan};
use crate::engine::store::rules::Verb;

pub fn plan(situation: &Situation, edges: &[Edge], measures: &Measures) -> Plan {
    let mut plan = Plan {
        facts: (situation.evidence, situation.values),
        ..Plan::default()
    };
    let Some(measure) = measures.get(situation) else {
        return plan;
    };
    let shortest = measure.distance;
    (plan.distance, plan.work_ahead, plan.shares_ahead) =
        (Some(shortest), measure.work, measure.shares);
    // A role that could save a side step by taking the task must not keep it from all the others.
    let is_equal_claim = |edge: &Edge| {
        let ignoring_side_steps = |distance| Distance {
            side_steps: 0,
            ..distance
        };
        situation.holder.is_none()
            && matches!(
                edge.by,
                Mover::Agent(Move {
                    request: Some((Verb::Claim | Verb::Assign, _)),
                    ..
                })
            )
            && through(edge, measures).map(ignoring_side_steps)
                == Some(ignoring_side_steps(shortest))
    };
    let (best, others): (Vec<&Edge>, _) = edges
        .iter()
        .partition(|edge| through(edge, measures) == Some(shortest) || is_equal_claim(edge));
    for edge in &best {
        match (edge.obstacle, edge.by) {
            (None, Mover::Agent(by)) => add_once(&mut plan.moves, by),
            (None, Mover::Action(action)) => plan.action = plan.action.or(Some(action)),
            (obstacle, _) => plan.obstacle = plan.obstacle.or(obstacle),
        }
    }
    plan.detours = detours(situation, [&best, &others], measures, shortest);
    plan
}

fn through(edge: &Edge, measures: &Measures) -> Option<Distance> {
    Some(measures.get(&edge.to)?.distance.plus(edge.cost))
}

/// One move can have several edges, where the actions that follow it can go either way.
fn add_once(moves: &mut Vec<Move>, new: Move) {
    if !moves.contains(&new) {
        moves.push(new);
    }
}

/// The longer routes of those roles whose shortest ones a condition may bar. A route that comes
/// back to this state is no way round the condition.
fn detours(
    from: &Situation,
    [best, others]: [&[&Edge]; 2],
    measures: &Measures,
    shortest: Distance,
) -> Vec<Vec<Move>> {
    let may_be_barred = |role| {
        best.iter().any(|edge| {
            edge.is_conditional && matches!(edge.by, Mover::Agent(by) if by.role == role)
        })
    };
    let comes_back = |edge: &Edge| {
        let mut route = std::iter::successors(Some(edge.to), |it| measures.get(it)?.next);
        route.any(|it| it.state == from.state)
    };
    let mut by_distance: BTreeMap<Distance, Vec<Move>> = BTreeMap::new();
    for edge in others {
        if let Mover::Agent(by) = edge.by
            && may_be_barred(by.role)
            && let Some(distance) = through(edge, measures)
            && (distance.obstacles, distance.shortcuts) <= (0, shortest.shortcuts)
            && !comes_back(edge)
        {
            add_once(by_distance.entry(distance).or_default(), by);
        }
    }
    by_distance.into_values().collect()
}
