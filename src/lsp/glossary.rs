//! What the built-in properties, metrics and faults mean, in a sentence each.

use crate::model::{Fault, Keyword, Metric, Property};
use crate::syntax::editing::Sort;

pub fn explain(sort: Sort, name: &str) -> Option<String> {
    let property = Property::from_name(name).map(|it| ("Property", promise(it)));
    let metric = Metric::from_name(name).map(|it| ("Metric", it.meaning()));
    let (noun, meaning) = match sort {
        Sort::Property => property.or(metric)?,
        Sort::Fault => ("Fault", effect(Fault::from_name(name)?)),
        _ => return None,
    };
    Some(format!("{noun} `{name}`: {meaning}."))
}

fn promise(property: Property) -> &'static str {
    match property {
        Property::ExclusiveClaim => "no two living agents both believe that they hold one task",
        Property::CompleteOnce => "no task is completed a second time",
        Property::DependencyOrder => "no work starts on a task whose blocker has never finished",
        Property::Finishes => "while an agent is alive, every task can still be done or dropped",
        Property::NoLostUpdate => "no write to one task is undone by a write to another",
        Property::ReadableStore => "no agent reads a half-written record",
        Property::GatesRespected => "no task passes a rejecting gate without the evidence",
        Property::LimitsRespected => "no state or agent has more tasks than its limit",
        Property::PromptsDelivered => "no agent starts work without the prompts meant for it",
        Property::ReportedDone => "once the watched tasks are finished, so is every other",
    }
}

fn effect(fault: Fault) -> &'static str {
    match fault {
        Fault::Race => "an agent is held inside an operation while another goes for the same task",
        Fault::Crash => "an agent stops for ever, and the store keeps its claims and locks",
        Fault::Stall => "an agent pauses for longer than any lease, and then goes on",
        Fault::Fail => "after its work, the holder takes an exit off its route",
        Fault::SkipStep => "an agent leaves out an update, its evidence, its prompts or its marks",
        Fault::LoseMessage => "an agent's waiting messages count as read, and it has seen none",
        Fault::Forget => "an agent loses its context, and the store keeps its claims",
        Fault::IgnoreWarning => "an agent edits a file under another's advisory mark",
    }
}
