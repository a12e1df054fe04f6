//! A native desktop notification. The title and message are only ever data.

use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;

use base::deadline::Deadline;
use base::error::{Result, fail};
use base64::Engine;

use super::helper;
use super::invocation::Invocation;

const TIME: Duration = Duration::from_secs(15);
/// Windows only shows toasts from an app that it knows.
const POWERSHELL_APP_ID: &str = r"{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe";

pub fn send(title: String, message: String) -> Result<()> {
    let (done, outcome) = mpsc::channel();
    // A bus that never answers would hold the call forever.
    let _ = std::thread::Builder::new().spawn(move || {
        done.send(if is_wsl() { through_windows(&title, &message) } else { natively(&title, &message) })
    });
    match outcome.recv_timeout(TIME) {
        Ok(Ok(())) => Ok(()),
        Ok(Err(cause)) => fail!(Unavailable, "No desktop took the notification: {cause}"),
        Err(_) => fail!(TimedOut, "The desktop's notification service did not answer."),
    }
}

fn is_wsl() -> bool {
    let kernel = || std::fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default().to_lowercase();
    // Docker Desktop's containers run on the same kernel, with no way to Windows.
    std::env::var_os("WSL_DISTRO_NAME").is_some()
        || kernel().contains("microsoft") && std::path::Path::new("/run/WSL").exists()
}

fn run(command: &mut Command) -> Result<(), String> {
    helper::run(command, "", &Deadline::default().within(TIME)).map(drop).map_err(|error| error.to_string())
}

fn through_windows(title: &str, message: &str) -> Result<(), String> {
    let [title, message] = [title, message].map(|text| base64::engine::general_purpose::STANDARD.encode(text));
    let script = format!(
        "$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]
        $toast = $manager::GetTemplateContent('ToastText02')
        $index = 0
        foreach ($part in '{title}', '{message}') {{
            $text = $toast.CreateTextNode([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($part)))
            [void]$toast.GetElementsByTagName('text').Item($index++).AppendChild($text)
        }}
        $manager::CreateToastNotifier('{POWERSHELL_APP_ID}').Show([Windows.UI.Notifications.ToastNotification]::new($toast))"
    );
    let usual = "/mnt/c/Windows/System32/WindowsPowerShell/v1.0/powershell.exe";
    let (mut command, invocation) = (
        Command::new(if std::path::Path::new(usual).exists() { usual } else { "powershell.exe" }),
        Invocation::powershell(&script),
    );
    // Only the variables that are listed there reach a Windows program.
    let shared: Vec<_> = invocation.variables.iter().map(|(name, _)| name.to_string_lossy().into_owned()).collect();
    run(invocation.add_to(&mut command).env("WSLENV", shared.join(":")))
}

/// notify-rust needs an app bundle there, which a Node process is not.
#[cfg(target_os = "macos")]
fn natively(title: &str, message: &str) -> Result<(), String> {
    let script = ["on run parts", "display notification (item 2 of parts) with title (item 1 of parts)", "end run"];
    run(Command::new("/usr/bin/osascript")
        .args(script.iter().flat_map(|line| ["-e", line]))
        .args(["--", title, message]))
}

#[cfg(windows)]
fn natively(title: &str, message: &str) -> Result<(), String> {
    notify_rust::Notification::new().summary(title).body(message).show().map(drop).map_err(|error| error.to_string())
}

#[cfg(all(unix, not(target_os = "macos")))]
fn natively(title: &str, message: &str) -> Result<(), String> {
    let missing = |error| {
        format!("this needs a D-Bus session bus (DBUS_SESSION_BUS_ADDRESS) with a notification service on it. {error}")
    };
    let reads_markup =
        notify_rust::get_capabilities().map_err(missing)?.iter().any(|capability| capability == "body-markup");
    let body = if reads_markup {
        message.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
    } else {
        message.to_owned()
    };
    notify_rust::Notification::new()
        .appname("mcp-files-rs")
        .summary(title)
        .body(&body)
        .show()
        .map(drop)
        .map_err(missing)
}
