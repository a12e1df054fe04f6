//! Windows: one PowerShell script for input, the screen and the Start menu's apps.

use std::process::Command;

use base::deadline::Deadline;
use base::error::Result;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::action::Action;
use super::backend::{App, Desktop};
use crate::helper;
use crate::invocation::Invocation;

pub struct Windows;

/// Both ways it is base64, so that no code page touches it.
fn ask(request: Value, deadline: &Deadline) -> Result<Vec<u8>> {
    let mut command = Command::new("powershell.exe");
    Invocation::powershell(include_str!("windows.ps1")).add_to(&mut command);
    let answer = helper::run(&mut command, &STANDARD.encode(request.to_string()), deadline)?;
    Ok(STANDARD.decode(answer.trim_ascii()).unwrap_or_default())
}

impl Desktop for Windows {
    fn perform(&self, action: &Action, deadline: &Deadline) -> Result<()> {
        ask(json!(action), deadline).map(drop)
    }

    fn screenshot(&self, deadline: &Deadline) -> Result<Vec<u8>> {
        ask(json!({ "action": "screenshot" }), deadline)
    }
}

pub fn installed(deadline: &Deadline) -> Result<Vec<App>> {
    let listed: Vec<Value> = serde_json::from_slice(&ask(json!({ "action": "apps" }), deadline)?).unwrap_or_default();
    let app = |entry: &Value| {
        let (name, id) = (entry["Name"].as_str()?.to_owned(), entry["AppID"].as_str()?.to_owned());
        Some(App { name, description: String::new(), location: format!(r"shell:AppsFolder\{id}"), id })
    };
    Ok(listed.iter().filter_map(app).collect())
}

pub fn command(app: &App) -> Result<Command> {
    let mut command = Command::new("explorer.exe");
    command.arg(&app.location);
    Ok(command)
}
