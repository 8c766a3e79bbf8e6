//! Guarded steps: what the orchestrator, a supervisor or the world outside does.

pub mod effects;
pub mod guards;
pub mod outcomes;

use super::evaluate::{self, Subject};
use super::store::locks;
use super::store::rules::Store;
use super::world::UnderWay;
use super::{
    Actor, AgentId, Event, Health, Observer, Setup, TakenLock, Timer, Turn, Values, View, World,
    timers,
};
use crate::compile::{Action, ActionId, Effect, TaskId, Transition};
use crate::model::{ActionTrigger, DurationRange};

/// An action, for one task or for the team, run by one agent or by the system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Job {
    pub action: ActionId,
    pub task: Option<TaskId>,
    pub agent: Option<AgentId>,
}

impl Job {
    /// Every job that the scenario has, in a fixed order.
    pub fn all(setup: &Setup) -> impl Iterator<Item = Self> {
        setup.actions.steps.iter().flat_map(move |&action| {
            let tasks = guards::all_tasks(setup, action);
            tasks.flat_map(move |task| Self::for_each_agent(setup, action, task))
        })
    }

    fn for_each_agent(
        setup: &Setup,
        action: ActionId,
        task: Option<TaskId>,
    ) -> impl Iterator<Item = Self> {
        let role = setup.machine().actions[action].role;
        let members = role.into_iter().flat_map(|role| &setup.team.members[role]);
        let agents = members
            .copied()
            .map(Some)
            .chain(role.is_none().then_some(None));
        agents.map(move |agent| Self {
            action,
            task,
            agent,
        })
    }

    /// Whether it is one of [`Job::all`].
    pub fn exists(self, setup: &Setup) -> bool {
        let is_per_task = setup.actions.plans[self.action].candidates.is_some();
        self.definition(setup).is_step()
            && is_per_task == self.task.is_some()
            && Self::for_each_agent(setup, self.action, self.task).any(|job| job == self)
    }

    pub fn definition(self, setup: &Setup) -> &Action {
        &setup.machine().actions[self.action]
    }

    fn subject(self) -> Subject {
        Subject {
            task: self.task,
            me: self.agent,
        }
    }

    /// The stage that it takes next. That is 0 unless it is under way.
    pub fn stage(self, setup: &Setup, world: &World) -> u16 {
        let field = setup.actions.plans[self.action].next_stage;
        match (self.agent, self.task) {
            (Some(agent), _) => {
                let own = world.agents[agent].under_way;
                own.filter(|it| (it.action, it.task) == (self.action, self.task))
                    .map_or(0, |it| it.stage)
            }
            _ if field.bits == 0 => 0,
            (None, Some(task)) => world.stages[task].get(field) as u16,
            (None, None) => world.shared.stages.get(field) as u16,
        }
    }

    /// The `wait` or the `lock` with which a stage after the first begins.
    pub fn pause(self, setup: &Setup, stage: u16) -> Option<&Effect> {
        let start = setup.actions.plans[self.action].stages[usize::from(stage)].start;
        (stage > 0).then(|| &self.definition(setup).effects[start].value)
    }

    /// How long its next stage takes. The delay after `for` is a timeout, and not counted here.
    pub fn length(self, setup: &Setup, world: &World) -> DurationRange {
        match self.pause(setup, self.stage(setup, world)) {
            Some(&Effect::Wait(length)) => length,
            None if !self.definition(setup).delay().is_empty() => DurationRange::from_millis(0, 0),
            _ => setup.scenario.timing.step,
        }
    }

    /// Whether it has yet to begin, and a whole run of it would change nothing as things stand.
    pub fn is_idle(self, setup: &Setup, world: &World) -> bool {
        self.stage(setup, world) == 0
            && (self.next_change(setup, world).is_none()
                || setup.actions.plans[self.action].may_undo_itself
                    && self.undoes_itself(View { setup, world }))
    }

    /// The number of the effect with which its next stage begins.
    pub fn next_effect(self, setup: &Setup, world: &World) -> usize {
        setup.actions.plans[self.action].stages[usize::from(self.stage(setup, world))].start
    }

    /// The number of the first effect still to come that would change something, as things stand.
    pub fn next_change(self, setup: &Setup, world: &World) -> Option<usize> {
        let (view, subject) = (View { setup, world }, self.subject());
        let next = self.next_effect(setup, world);
        let to_come = self.definition(setup).effects().skip(next);
        let mut reached = to_come.take_while(|it| !is_unmet(view, it, subject));
        Some(next + reached.position(|it| effects::would_change(view, it, subject))?)
    }

    /// Tries a run on a copy of the world. One that waits is seen by others, and is not tried.
    fn undoes_itself(self, view: View) -> bool {
        let mut copy = view.world.clone();
        step(&mut Turn::new(view.setup, &mut copy, &mut Vec::new()), self);
        copy.index.has_changed = view.world.index.has_changed;
        // To compare a variable with what it was is to read it.
        for (was, is) in view.world.tasks.iter().zip(copy.tasks.iter()) {
            if was.cleared != is.cleared {
                view.world.cleared_reads.note(was.cleared ^ is.cleared);
            }
        }
        copy == *view.world
    }

    /// Whether its next step is one that may never come.
    pub fn is_optional(self, setup: &Setup, world: &World) -> bool {
        matches!(self.definition(setup).trigger, ActionTrigger::May(_))
            && self.stage(setup, world) == 0
    }

    /// The lock that its next stage needs, if somebody holds that.
    pub fn taken_lock(self, setup: &Setup, world: &World) -> Option<TakenLock> {
        let &Effect::Lock(scope, stale_after) = self.pause(setup, self.stage(setup, world))? else {
            return None;
        };
        let cell = effects::lock_of(scope, self.subject());
        Some(TakenLock {
            cell,
            holder: world.holder_of(cell)?,
            stale_after,
        })
    }

    fn is_triggered(self, view: View) -> bool {
        self.task.is_none_or(|task| !view.record(task).is_absent)
            && evaluate::passes(view, &self.definition(view.setup).test, self.subject())
    }
}

/// Visits the jobs and the outcomes that can take a step and have something to do, timeouts aside,
/// in their order. It looks only at the tasks that the index has not ruled out.
#[inline(always)]
pub fn each_due_actor(setup: &Setup, world: &World, mut visit: impl FnMut(Actor)) {
    let view = View { setup, world };
    if may_have_due_jobs(view) {
        for job in due_jobs(view) {
            visit(Actor::Job(job));
        }
    }
    if let Some(awaiting) = setup.actions.awaiting_outcome {
        for task in world.index.passing[awaiting].members() {
            if outcomes::has_open(view, task) {
                visit(Actor::Outcome(task));
            }
        }
    }
}

/// True only if the due actors are exactly the outcomes of these tasks, which must be distinct. False
/// proves nothing. A `None` stands for some other actor, and makes the answer false.
#[inline(always)]
pub fn are_all_due_actors(
    setup: &Setup,
    world: &World,
    mut tasks: impl ExactSizeIterator<Item = Option<TaskId>>,
) -> bool {
    let view = View { setup, world };
    let awaiting = (setup.actions.awaiting_outcome).map(|it| &world.index.passing[it]);
    let is_due =
        |task| awaiting.is_some_and(|it| it.contains(task)) && outcomes::has_open(view, task);
    !may_have_due_jobs(view)
        && awaiting.map_or(0, |it| it.len() as usize) == tasks.len()
        && tasks.all(|task| task.is_some_and(is_due))
}

#[inline(always)]
fn may_have_due_jobs(view: View) -> bool {
    let actions = &view.setup.actions;
    actions.has_stages || (actions.steps.iter()).any(|&it| guards::has_candidates(view, it))
}

fn due_jobs(view: View) -> Vec<Job> {
    let View { setup, world } = view;
    let mut jobs = under_way(view);
    for &action in &setup.actions.steps {
        guards::candidates(view, action)
            .for_each(|task| jobs.extend(Job::for_each_agent(setup, action, task)));
    }
    jobs.sort_unstable();
    jobs.dedup();
    jobs.retain(|&job| can_step(view, job) && !job.is_idle(setup, world));
    jobs
}

/// The same, without the `may` actions that have yet to begin.
pub fn reliable_actors(setup: &Setup, world: &World) -> Vec<Actor> {
    let mut actors = Vec::new();
    each_due_actor(setup, world, |actor| actors.push(actor));
    actors.retain(|actor| !matches!(actor, Actor::Job(job) if job.is_optional(setup, world)));
    actors
}

fn under_way(view: View) -> Vec<Job> {
    let View { setup, world } = view;
    let of_agents = world.agents.ids().filter_map(|agent| world.job_of(agent));
    let mut jobs: Vec<_> = of_agents.collect();
    let mut add_those_of_system = |task: Option<TaskId>| {
        let is_fit =
            |&it: &ActionId| setup.actions.plans[it].candidates.is_some() == task.is_some();
        let fitting = setup.actions.steps.iter().copied().filter(is_fit);
        let own = fitting.map(|action| Job {
            action,
            task,
            agent: None,
        });
        jobs.extend(own.filter(|job| job.stage(setup, world) > 0));
    };
    for (task, &stages) in world.stages.entries() {
        if stages != Values::default() {
            add_those_of_system(Some(task));
        }
    }
    if world.shared.stages != Values::default() {
        add_those_of_system(None);
    }
    jobs
}

pub fn can_step(view: View, job: Job) -> bool {
    let View { setup, world } = view;
    if job
        .agent
        .is_some_and(|agent| world.health[agent] != Health::Up)
    {
        false
    } else if job.stage(setup, world) > 0 {
        job.taken_lock(setup, world)
            .is_none_or(|lock| lock.stale_after.is_some())
    } else {
        // The world may change while it waits, so a run of several stages is never known to be idle.
        let has_stages = setup.actions.plans[job.action].stages.len() > 1;
        job.agent
            .is_none_or(|agent| has_nothing_in_hand(view, agent))
            && job.is_triggered(view)
            && (has_stages || !job.is_idle(setup, world))
    }
}

pub fn has_nothing_in_hand(view: View, agent: AgentId) -> bool {
    let mut slots = view.setup.team.agents[agent].slots();
    !view.world.runs_action(agent) && slots.all(|id| view.world.slots[id].task().is_none())
}

/// Runs the job's next stage.
pub fn step(turn: &mut Turn<impl Observer>, job: Job) {
    let (setup, subject) = (turn.setup, job.subject());
    let (stages, stage) = (
        &setup.actions.plans[job.action].stages,
        job.stage(setup, turn.world),
    );
    let all = &job.definition(setup).effects;
    turn.mover = subject;
    set_stage(turn, job, 0);
    if stage == 0 {
        turn.emit(Event::Began(job.action));
    }
    for at in stages[usize::from(stage)].clone() {
        if is_unmet(turn.view(), &all[at].value, subject) {
            turn.emit(Event::Unmet(job.action));
            free_locks(turn, job, at);
            return end(turn, job);
        }
        effects::apply(turn, &all[at].value, subject);
    }
    if usize::from(stage) + 1 < stages.len() {
        set_stage(turn, job, stage + 1);
    } else {
        end(turn, job);
    }
}

/// If the test of an action with `for` is still true, its time begins anew. That is not done at
/// the start of the run, since two agents that both find the time up must be able to race.
fn end(turn: &mut Turn<impl Observer>, job: Job) {
    timers::start(turn, Timer::Guard(job.action, job.task));
}

/// Runs the `on` actions of a write that has just been made.
#[inline(never)]
pub fn follow_write(turn: &mut Turn<impl Observer>, task: TaskId, transition: Transition) {
    let (setup, subject) = (turn.setup, turn.subject(task));
    for &id in &setup.actions.on_write {
        let action = &setup.machine().actions[id];
        if matches!(&action.trigger, ActionTrigger::On(trigger) if trigger.covers(transition))
            && evaluate::passes(turn.view(), &action.test, subject)
        {
            turn.emit(Event::Began(id));
            action
                .effects()
                .for_each(|effect| effects::apply(turn, effect, subject));
        }
    }
}

fn is_unmet(view: View, effect: &Effect, subject: Subject) -> bool {
    matches!(effect, Effect::Require(test) if !evaluate::passes(view, test, subject))
}

fn set_stage(turn: &mut Turn<impl Observer>, job: Job, stage: u16) {
    let Job {
        action,
        task,
        agent,
    } = job;
    let field = turn.setup.actions.plans[action].next_stage;
    match (agent, task) {
        (Some(agent), _) => {
            turn.world.agents[agent].under_way = (stage > 0).then_some(UnderWay {
                action,
                task,
                stage,
            });
        }
        _ if field.bits == 0 => {}
        (None, Some(task)) => turn.world.stages[task].set(field, stage.into()),
        (None, None) => turn.world.shared.stages.set(field, stage.into()),
    }
}

/// Gives back the locks that the job holds before its effect of that number.
fn free_locks(turn: &mut Turn<impl Observer>, job: Job, at: usize) {
    let mut held = Vec::new();
    for effect in job.definition(turn.setup).effects().take(at) {
        match *effect {
            Effect::Lock(scope, _) => held.push(scope),
            Effect::Unlock(scope) => held.retain(|&it| it != scope),
            _ => {}
        }
    }
    for scope in held {
        locks::unlock(turn, effects::lock_of(scope, job.subject()));
    }
}
