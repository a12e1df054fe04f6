// Takes the stack of code that never yields, which no runner's own time limit can stop. It runs in a thread of its own.
import fs from 'node:fs'
import inspector from 'node:inspector'
import path from 'node:path'
import { isMainThread, Worker, workerData } from 'node:worker_threads'

interface Watch {
  /** Counts the turns of the main thread's event loop. */
  beats: Int32Array
  file: string
  /** How the URLs of the project's scripts start. */
  starts: string[]
  seconds: number
}

const BEAT_MS = 500

/** Writes the stack to `file` once the main thread has computed for so many `seconds` without a break. */
export function watch(file: string, starts: string[], seconds: number): void {
  const beats = new Int32Array(new SharedArrayBuffer(4))
  setInterval(() => Atomics.add(beats, 0, 1), BEAT_MS).unref()
  const watching: Watch = { beats, file, starts, seconds }
  const worker = new Worker(path.join(__dirname, 'test-watchdog.js'), {
    workerData: { watching },
    env: {},
    execArgv: [],
    stdout: true,
    stderr: true,
  })
  worker.on('error', () => {}).unref()
}

function takeStack({ file, starts }: Watch): void {
  const [session, urls] = [new inspector.Session(), new Map<string, string>()]
  session.connectToMainThread()
  session.on('Debugger.scriptParsed', ({ params }) => urls.set(params.scriptId, params.url))
  session.on('Debugger.paused', ({ params }) => {
    const frames = params.callFrames.map(({ functionName, location }) => ({
      functionName,
      url: urls.get(location.scriptId) ?? '',
      line: location.lineNumber + 1,
    }))
    const own = frames.filter(
      ({ url }) => starts.some((start) => url.startsWith(start)) && !url.includes('node_modules'),
    )
    // A compiler or a bundler may rightly compute for long.
    if (!own.length) return session.disconnect()
    fs.writeFileSync(file, own.map(({ functionName, url, line }) => `${functionName} ${url}:${line}\n`).join(''))
  })
  session.post('Debugger.enable', () => session.post('Debugger.pause'))
}

/** Only processor time counts, since a wait for a child process is no endless loop. */
function keepWatch(watching: Watch): void {
  let [beat, since] = [0, process.cpuUsage()]
  setInterval(() => {
    const { user, system } = process.cpuUsage(since)
    const hasHung = Atomics.load(watching.beats, 0) === beat && user + system > watching.seconds * 1e6
    if (hasHung) takeStack(watching)
    if (hasHung || Atomics.load(watching.beats, 0) !== beat)
      [beat, since] = [Atomics.load(watching.beats, 0), process.cpuUsage()]
  }, BEAT_MS)
}

if (!isMainThread && workerData?.watching) keepWatch(workerData.watching)
