// Runs the steps of a check one after another, as one command. crates/testing/src/step.rs describes a step.
import { type ChildProcess, spawn, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'

interface Step {
  programs: string[]
  arguments: string[]
  isShellLine: boolean
  cwd: string
  variables: Record<string, string>
  prefixes: Record<string, [value: string, separator: string]>
  folder: string
  hangSign: { silence?: { starts: string; ends: string; seconds: number }; line?: string } | null
}

const POLL_MS = 100
/** For a Go program to print its stacks. */
const QUIT_GRACE_MS = 2000
const isWindows = process.platform === 'win32'

function environment({ variables, prefixes }: Step): NodeJS.ProcessEnv {
  const env = { ...process.env, ...variables }
  for (const [name, [value, separator]] of Object.entries(prefixes)) {
    // Windows spells it `Path`.
    const own = (isWindows && Object.keys(env).find((key) => key.toUpperCase() === name)) || name
    env[own] = [value, env[own]].filter(Boolean).join(separator)
  }
  // Inside another run of Node's tests, this would make the runner report to that one.
  delete env.NODE_TEST_CONTEXT
  return env
}

/** The first of the step's programs that starts. */
async function start(step: Step, output: number): Promise<ChildProcess | undefined> {
  const programs = step.programs.flatMap((program) => (program === 'node' ? [program, process.execPath] : [program]))
  for (const program of programs) {
    const child = spawn(program, step.arguments, {
      cwd: step.cwd,
      env: environment(step),
      shell: step.isShellLine,
      stdio: ['ignore', output, output],
      // A group of its own, so that all of a hung step can be stopped.
      detached: !isWindows,
      windowsHide: true,
    })
    if (await new Promise((resolve) => child.once('spawn', () => resolve(true)).once('error', () => resolve(false))))
      return child
  }
  fs.writeSync(output, `${step.programs[0]} was not found.\n`)
  return undefined
}

function stop({ pid = 0 }: ChildProcess): void {
  if (isWindows) return void spawnSync('taskkill', ['/t', '/f', '/pid', String(pid)], { windowsHide: true })
  const signal = (name: NodeJS.Signals): void => {
    try {
      process.kill(-pid, name)
    } catch {}
  }
  signal('SIGQUIT')
  setTimeout(signal, QUIT_GRACE_MS, 'SIGKILL')
}

/** Copies what the step has printed to our own output. Each call says whether the step has hung. */
function follow({ folder, hangSign }: Step): () => boolean {
  const [file, buffer, decoder] = [
    fs.openSync(path.join(folder, 'output'), 'r'),
    Buffer.alloc(1 << 16),
    new TextDecoder(),
  ]
  const { silence, line: telling } = hangSign ?? {}
  const [starts, ends] = [silence?.starts, silence?.ends].map((pattern) => new RegExp(pattern ?? '$.'))
  let [partial, running, lastOutput, isTold] = ['', 0, Date.now(), false]
  return () => {
    for (let count; (count = fs.readSync(file, buffer)) > 0; lastOutput = Date.now()) {
      const text = decoder.decode(buffer.subarray(0, count), { stream: true })
      process.stdout.write(text)
      const lines = (partial + text).split('\n')
      partial = lines.pop() ?? ''
      for (const line of lines) {
        running = Math.max(0, running + Number(starts?.test(line)) - Number(ends?.test(line)))
        isTold ||= telling !== undefined && line.includes(telling)
      }
    }
    const isSilent = silence !== undefined && running > 0 && Date.now() - lastOutput > silence.seconds * 1000
    return isTold || isSilent || fs.existsSync(path.join(folder, 'hang'))
  }
}

/** Resolves to its exit code, or to `hung`. */
async function run(step: Step): Promise<string> {
  const output = fs.openSync(path.join(step.folder, 'output'), 'a')
  const [hasHung, child] = [follow(step), await start(step, output)]
  let wasStopped = false
  const timer = setInterval(() => {
    if (!hasHung() || wasStopped || !child) return
    wasStopped = true
    stop(child)
  }, POLL_MS)
  const code = child ? await new Promise<number | null>((resolve) => child.once('exit', resolve)) : 127
  clearInterval(timer)
  hasHung()
  return wasStopped ? 'hung' : String(code ?? 1)
}

async function main(plan: string): Promise<void> {
  const steps: Step[] = JSON.parse(fs.readFileSync(plan, 'utf8'))
  for (const step of steps) {
    const exit = await run(step)
    fs.writeFileSync(path.join(step.folder, 'exit'), exit)
    if (exit !== '0') process.exitCode = 1
    // The same fault would hang the next step too.
    if (exit === 'hung') break
  }
}

void main(process.argv[2] ?? '')
