//! The observer of a run.

use super::counts::Counts;
use super::event_queue::Time;
use super::meter::Meter;
use super::shares::Shares;
use crate::engine::{AgentId, Event, Observer, PropertyId, Setup, Timer, Touched};
use crate::livelock::Detector;
use crate::table::Id;

#[derive(Clone)]
pub struct RunObserver<'a> {
    setup: &'a Setup,
    pub now: Time,
    pub meter: Meter,
    /// Totals over all runs, which `clear` leaves as they are.
    pub counts: Counts,
    pub shares: Shares,
    /// The agents that the last step has restarted.
    pub restarted: Vec<AgentId>,
    /// The timers that the last step has started.
    pub started: Vec<Timer>,
    pub livelock: Detector,
    /// The properties that were violated, and the `sometimes` that came true.
    pub seen: Vec<PropertyId>,
    /// The agents that a message has just reached.
    pub notified: Vec<AgentId>,
    /// Something happened that a waiter may be waiting for.
    pub may_unblock: bool,
    /// The agents who may have been assigned a task since the waiters were last woken.
    pub assignees: Touched,
    /// The last step ended an operation.
    pub halted: bool,
}

impl<'a> RunObserver<'a> {
    pub fn new(setup: &'a Setup) -> Self {
        Self {
            setup,
            now: 0,
            meter: Meter::new(setup),
            counts: Counts::default(),
            shares: Shares::new(setup),
            restarted: Vec::new(),
            started: Vec::new(),
            livelock: Detector::new(setup),
            seen: Vec::new(),
            notified: Vec::new(),
            may_unblock: false,
            assignees: Touched::NONE,
            halted: false,
        }
    }

    pub fn clear(&mut self) {
        self.meter.clear(self.setup);
        self.shares.clear();
        self.started.clear();
        self.livelock.clear();
        self.seen.clear();
        self.notified.clear();
        self.assignees = Touched::NONE;
        (self.now, self.may_unblock, self.halted) = (0, false, false);
    }

    pub fn see(&mut self, property: PropertyId) {
        if !self.seen.contains(&property) {
            self.seen.push(property);
        }
    }
}

impl Observer for RunObserver<'_> {
    // Inlined, each call is left with only the lines for its own kind of event.
    #[inline(always)]
    fn observe(&mut self, event: Event) {
        self.meter.observe(self.setup, self.now, event);
        self.counts.observe(self.setup, event);
        self.livelock.observe(self.setup, event);
        if let Some(agent) = assignee(event) {
            self.assignees.add(agent.index());
        }
        match event {
            Event::Violated(violation) => self.see(violation.property()),
            Event::Witnessed(id) => self.see(PropertyId::Own(id)),
            Event::Ended(_) | Event::Refused(_) => (self.halted, self.may_unblock) = (true, true),
            Event::TimerStarted(timer) => self.started.push(timer),
            Event::Restarted(agent) => self.restarted.push(agent),
            Event::Notified(agent) => self.notified.push(agent),
            Event::Read(..) | Event::Objected(_) | Event::Took { .. } | Event::Started { .. } => {}
            // To read an assignment can free a place in a mailbox, and nothing else.
            Event::Assigned => self.may_unblock |= self.setup.has_messages,
            // Any other event may unblock somebody, `StillAssigned` among them.
            _ => self.may_unblock = true,
        }
    }
}

/// The agent who may have one more assignment after the event.
#[inline(always)]
fn assignee(event: Event) -> Option<AgentId> {
    match event {
        Event::Wrote { after, .. } => after.owner,
        Event::Sent(_, assignee) => assignee,
        Event::StillAssigned(agent) => Some(agent),
        _ => None,
    }
}
