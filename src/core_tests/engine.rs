//! Random walks over every actor and pick, which go where no clock would lead.

use std::collections::{BTreeMap, BTreeSet};

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::engine::{
    Activity, Actor, Event, NamedStep, Pick, Setup, WaitCondition, World, actors, picks, step,
};
use crate::load::{self, MemoryFiles, Request};
use crate::model::{Keyword, RuleSet};

const SOURCE: &str = "
workflow busy {
  state pending initial -> working, cancelled
  state working active -> submitted, reviewing, pending { by worker; limit 3 }
  state submitted unblocks -> reviewing
  state reviewing active -> completed { by reviewer; limit 1 }
  state completed done
  state cancelled dropped
  role worker { pulls; limit 2 }
  role reviewer { pulls }
  evidence audit { by reviewer; in working }
  gate leaving working when tagged risky requires audit
}
tasks family {
  task a { tags risky }
  task b
  task top {
    after a
    task middle { after b; task c; task d { after c } }
    task e { tags risky }
  }
  task f { after top, b }
}
protocol one-file {
  lease 1m
  claim { read all; check; write all in place }
  update { lock task stale after 10s; read all; write all; unlock task }
}";

fn setup(protocol: &str, rules: RuleSet) -> Setup {
    let mut files = MemoryFiles::default();
    files.insert("case.wf", SOURCE);
    let request = Request {
        uses: vec!["case.wf".to_owned()],
        workflow: Some("busy".to_owned()),
        tasks: Some("family".to_owned()),
        protocol: Some(protocol.to_owned()),
        rules: Some(rules),
        agents: Some("worker=2,reviewer=2".to_owned()),
        faults: Some("crash,stall=3".to_owned()),
        ..Request::default()
    };
    Setup::new(load::scenario(&files, &request).unwrap().scenario).unwrap()
}

fn random_step(
    setup: &Setup,
    world: &World,
    random: &mut Xoshiro256PlusPlus,
) -> Option<(Actor, Pick)> {
    let mut able = actors(setup);
    able.retain(|&actor| picks(setup, world, actor) > 0);
    let count = Some(able.len() as u32).filter(|&count| count > 0)?;
    let actor = able[random.random_range(0..count) as usize];
    Some((actor, random.random_range(0..picks(setup, world, actor))))
}

/// Calls `before` with each step that is about to be taken, and the pick that takes it.
fn walk(before: impl Fn(&Setup, &World, NamedStep, u32)) {
    let protocols = ["atomic", "last-write-wins", "lease", "one-file"];
    for (protocol, &rules) in protocols
        .iter()
        .flat_map(|protocol| RuleSet::ALL.iter().map(move |rules| (protocol, rules)))
    {
        let setup = setup(protocol, rules);
        let mut writes = 0;
        for seed in 0..20 {
            let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
            let mut world = World::new(&setup);
            for _ in 0..300 {
                let Some((actor, pick)) = random_step(&setup, &world, &mut random) else {
                    break;
                };
                before(
                    &setup,
                    &world,
                    NamedStep::new(&setup, &world, actor, pick),
                    pick,
                );
                let mut events = Vec::new();
                step(&setup, &mut world, actor, pick, &mut events);
                writes += events
                    .iter()
                    .filter(|event| matches!(event, Event::Wrote { .. }))
                    .count();
            }
        }
        assert!(
            writes > 100,
            "the walks under {protocol} and {rules} get nowhere"
        );
    }
}

#[test]
fn the_index_always_equals_a_rebuilt_one() {
    walk(|setup, world, _, _| world.check_index(setup));
}

#[test]
fn the_name_of_a_step_leads_back_to_its_pick() {
    walk(|setup, world, named, pick| assert_eq!(named.pick(setup, world), Some(pick), "{named:?}"));
}

/// Gives the kinds of condition for which some slot had to wait, and `Work` if one was idle.
fn walk_with_wait_conditions(setup: &Setup, seed: u64) -> BTreeSet<String> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut world = World::new(setup);
    let (mut conditions, mut kinds) = (BTreeMap::new(), BTreeSet::new());
    for _ in 0..200 {
        for slot in world.slots.ids() {
            let is_blocked = picks(setup, &world, Actor::Slot(slot)) == 0;
            if is_blocked {
                let present = || WaitCondition::of(setup, &world, slot);
                conditions.entry(slot).or_insert_with(present);
            }
            let owner = setup.team.slots[slot];
            if world.slots[slot].activity == Activity::Looking
                && setup.scenario.protocol.wake.by_polling
                && !world.has_offers(setup, owner.group)
                && !world.has_assignments(setup, owner.agent)
            {
                assert!(is_blocked, "{slot:?} can go on without any work to find");
                kinds.insert("Work".to_owned());
            }
            if let Some(condition) = conditions.get(&slot)
                && !condition.is_met(setup, &world, slot)
            {
                assert!(is_blocked, "{slot:?} can go on without {condition:?}");
                let described = format!("{condition:?}");
                kinds.extend(described.split('(').next().map(str::to_owned));
            }
        }
        let Some((actor, pick)) = random_step(setup, &world, &mut random) else {
            break;
        };
        if let Some(slot) = actor.slot() {
            conditions.remove(&slot);
        }
        step(setup, &mut world, actor, pick, &mut Vec::new());
    }
    kinds
}

#[test]
fn no_slot_can_go_on_before_its_wait_condition_is_met() {
    let scenarios = [
        "benchmark",
        "file-handoff-no-marker",
        "forgetful-lead",
        "ignored-mark-fixed",
        "orphaned-lock",
        "waiting-parents",
    ];
    let mut kinds = BTreeSet::new();
    for name in scenarios {
        let request = Request {
            scenario: Some(name.to_owned()),
            agents: (name == "benchmark").then(|| "4".to_owned()),
            faults: Some("stall,forget".to_owned()),
            ..Request::default()
        };
        let loaded = load::scenario(&MemoryFiles::default(), &request).unwrap();
        let setup = Setup::new(loaded.scenario).unwrap();
        kinds.extend((0..30).flat_map(|seed| walk_with_wait_conditions(&setup, seed)));
    }
    assert_eq!(
        Vec::from_iter(kinds).join(" "),
        "Assignee Children Marker Message Release Resumption Work"
    );
}
