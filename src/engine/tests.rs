//! Random walks over every actor and pick, which go where no clock would lead.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{Event, NamedStep, Setup, World, actors, picks, step};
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
                let mut able = actors(&setup);
                able.retain(|&actor| picks(&setup, &world, actor) > 0);
                if able.is_empty() {
                    break;
                }
                let actor = able[random.random_range(0..able.len() as u32) as usize];
                let pick = random.random_range(0..picks(&setup, &world, actor));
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
    walk(|setup, world, _, _| {
        let mut rebuilt = world.clone();
        rebuilt.rebuild_index(setup);
        assert_eq!(world.index, rebuilt.index);
    });
}

#[test]
fn the_name_of_a_step_leads_back_to_its_pick() {
    walk(|setup, world, named, pick| assert_eq!(named.pick(setup, world), Some(pick), "{named:?}"));
}
