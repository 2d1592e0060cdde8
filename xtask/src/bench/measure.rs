//! Times whole processes, side by side.

use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub megabytes: f64,
}

impl Cost {
    pub fn against(self, other: Self) -> String {
        let (speed, memory) = (other.seconds / self.seconds, self.megabytes / other.megabytes);
        format!("{speed:.1} times as fast, {memory:.2} of the memory")
    }
}

/// The greatest exit status of a run that has done its job.
#[derive(Clone, Copy)]
pub enum Done {
    WithNoFault = 0,
    WithAnyVerdict = 1,
}

pub fn seconds(command: &mut Command, done: Done) -> Result<f64> {
    let start = Instant::now();
    let output = command.stdout(Stdio::null()).output()?;
    ensure!(
        output.status.code().is_some_and(|status| status <= done as i32),
        "{command:?} failed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(start.elapsed().as_secs_f64())
}

/// GNU time tells it. That is a run of its own, since starting `time` is no small part of a short run.
fn peak_megabytes(command: &Command, done: Done) -> Result<f64> {
    let report = tempfile::NamedTempFile::new()?;
    let mut time = Command::new("time");
    time.args(["--quiet", "-f", "%M", "-o"])
        .arg(report.path())
        .arg(command.get_program())
        .args(command.get_args());
    seconds(time.current_dir(command.get_current_dir().unwrap_or(".".as_ref())), done)?;
    Ok(std::fs::read_to_string(&report)?.trim().parse::<f64>().context("`time` is not GNU time")?
        / 1024.0)
}

/// The medians of runs that take turns. Before each, `reset` undoes what the last one left.
pub fn side_by_side<const N: usize>(
    rounds: usize,
    commands: [Command; N],
    reset: impl FnMut() -> Result<()>,
) -> Result<[Cost; N]> {
    side_by_side_until(Done::WithNoFault, rounds, commands, reset)
}

pub fn side_by_side_until<const N: usize>(
    done: Done,
    rounds: usize,
    mut commands: [Command; N],
    mut reset: impl FnMut() -> Result<()>,
) -> Result<[Cost; N]> {
    let mut runs = [(); N].map(|()| (Vec::new(), 0.0));
    for round in 0..=rounds {
        for (command, (times, megabytes)) in commands.iter_mut().zip(&mut runs) {
            reset()?;
            // The first round fills the caches.
            let taken = seconds(command, done)?;
            times.extend((round > 0).then_some(taken));
            if round == rounds {
                reset()?;
                *megabytes = peak_megabytes(command, done)?;
            }
        }
    }
    Ok(runs.map(|(mut times, megabytes)| {
        times.sort_by(f64::total_cmp);
        Cost { seconds: times[times.len() / 2], megabytes }
    }))
}

impl std::fmt::Display for Cost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.1} ms, {:.0} MB", self.seconds * 1000.0, self.megabytes)
    }
}
