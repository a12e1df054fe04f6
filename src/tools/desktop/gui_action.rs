use std::time::Duration;

use base::deadline::Deadline;
use base::error::{Code, Error, Result, fail};
use base::text::reply::counted;
use parking_lot::Mutex;
use process::desktop::action::{Action, Button, Chord};
use process::desktop::{self, Desktop};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::{About, Effect, ToolDefinition};

/// Typing is paced, and more would not end within a call's time.
const MAX_TYPED_CHARACTERS: usize = 3000;
const MAX_REPEATS: i64 = 100;
const MAX_COORDINATE: i64 = 32_767;
/// A window may still be opening.
const WINDOW_TIME: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(50);

/// There is one keyboard, and two calls would mix their keys.
static HANDS: Mutex<()> = Mutex::new(());

pub static TOOL: ToolDefinition<Input, Output> = ToolDefinition {
    about: About::new(
        "gui_action",
        Effect::Run,
        "Work the desktop's keyboard and pointer, one action after another. Keys go to the focused window, so \
        focus one first. Coordinates are pixels of the full-size screenshot.",
    ),

    run,
};

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Type,
    Key,
    Move,
    Click,
    Scroll,
    Focus,
    Wait,
}

#[derive(Deserialize, JsonSchema)]
struct Gesture {
    action: Kind,
    /// type: the text
    text: Option<String>,
    /// key: such as enter or ctrl+s
    key: Option<String>,
    /// move; or click and scroll, to move there first
    x: Option<i64>,
    y: Option<i64>,
    /// click: default left
    button: Option<Button>,
    /// click: how many times. scroll: steps down, or up if negative. wait: milliseconds
    amount: Option<i64>,
    /// focus: part of its title or its app's name
    window: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    actions: Vec<Gesture>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    performed: usize,
}

enum Step {
    Do(Action),
    Wait(Duration),
}

fn text_of(name: &str, text: Option<String>) -> Result<String> {
    match text.filter(|text| !text.is_empty()) {
        None => fail!(InvalidArgument, "It needs {name}."),
        Some(text) if text.contains('\0') || text.chars().count() > MAX_TYPED_CHARACTERS => {
            fail!(InvalidArgument, "{name} holds at most {MAX_TYPED_CHARACTERS} characters, and no NUL.")
        }
        Some(text) => Ok(text.replace("\r\n", "\n")),
    }
}

fn steps_of(Gesture { action, text, key, x, y, button, amount, window }: Gesture) -> Result<Vec<Step>> {
    let place = match (action, x, y) {
        (Kind::Move | Kind::Click | Kind::Scroll, Some(x @ 0..=MAX_COORDINATE), Some(y @ 0..=MAX_COORDINATE)) => {
            Some(Step::Do(Action::Move { x, y }))
        }
        (_, None, None) if !matches!(action, Kind::Move) => None,
        _ => fail!(InvalidArgument, "x and y go together, from 0 to {MAX_COORDINATE}, with move, click or scroll."),
    };
    let step = match (action, amount) {
        (Kind::Move, _) => return Ok(place.into_iter().collect()),
        (Kind::Type, _) => Action::Type { text: text_of("text", text)? },
        (Kind::Key, _) => Action::Key(Chord::parse(&text_of("key", key.or(text))?)?),
        (Kind::Focus, _) => Action::Focus { window: text_of("window", window)? },
        (Kind::Click, None | Some(1..=MAX_REPEATS)) => {
            Action::Click { button: button.unwrap_or_default(), count: amount.unwrap_or(1) as usize }
        }
        (Kind::Scroll, Some(steps)) if (1..=MAX_REPEATS).contains(&steps.saturating_abs()) => Action::Scroll { steps },
        (Kind::Wait, Some(time @ 0..)) => return Ok(vec![Step::Wait(Duration::from_millis(time as u64))]),
        (Kind::Wait, _) => fail!(InvalidArgument, "It needs amount, in milliseconds."),
        _ => fail!(InvalidArgument, "It needs an amount from 1 to {MAX_REPEATS}, which may be negative for scroll."),
    };
    Ok(place.into_iter().chain([Step::Do(step)]).collect())
}

fn perform(desktop: &dyn Desktop, step: &Step, deadline: &Deadline) -> Result<()> {
    let patience = deadline.within(if let Step::Wait(time) = step { *time } else { WINDOW_TIME });
    while !deadline.is_over() {
        match step {
            Step::Wait(_) if patience.is_over() => return Ok(()),
            Step::Wait(_) => {}
            Step::Do(action) => match desktop.perform(action, deadline) {
                Err(error) if error.code == Code::NotFound && !patience.is_over() => {}
                outcome => return outcome,
            },
        }
        std::thread::sleep(POLL);
    }
    fail!(TimedOut, "The call was cancelled, or ran out of time.")
}

fn run(call: &Call, Input { actions }: Input) -> Result<Reply<Output>> {
    call.take_turn(None, &call.deadline)?;
    let at = |index: usize, done: usize| {
        move |error: Error| {
            error.prefixed(format!("Action {}: ", index + 1)).remark(format!("Done: {}.", counted(done, "action")))
        }
    };
    // All are checked before any is done.
    let plans = actions.into_iter().enumerate().map(|(index, request)| steps_of(request).map_err(at(index, 0)));
    let plans = plans.collect::<Result<Vec<_>>>()?;
    let (desktop, _hands) = (desktop::current()?, HANDS.lock());
    for (index, steps) in plans.iter().enumerate() {
        steps.iter().try_for_each(|step| perform(desktop, step, &call.deadline)).map_err(at(index, index))?;
    }
    Ok(Reply::of(format!("Done: {}.", counted(plans.len(), "action"))).with(Output { performed: plans.len() }))
}
