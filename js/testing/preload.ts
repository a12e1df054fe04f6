// Loaded into every Node process of a test run. It notes which of the project's functions run, by V8's own counters.
import fs from 'node:fs'
import inspector from 'node:inspector'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import vm from 'node:vm'
import { isMainThread, threadId } from 'node:worker_threads'
import { watch } from './watchdog'

interface Tracing {
  folder: string
  top: string
  hangSeconds: number
  /** jest runs many test files in one process, each in a new context. */
  splitsAtContexts: boolean
}

/** A function's name as its source has it, and without the number that a compiler adds to tell two apart. */
function namesOf({ functionName }: inspector.Profiler.FunctionCoverage): string[] {
  const name = functionName.replace(/^[gs]et /, '').replace(/.*\./, '')
  return [name, name.replace(/\d+$/, '')]
}

function trace({ folder, top, hangSeconds, splitsAtContexts }: Tracing): void {
  const id = `${process.pid}-${threadId}-${process.hrtime.bigint()}`
  const ancestors = process.env.MCP_FILES_TRACED?.split(' ') ?? []
  process.env.MCP_FILES_TRACED = [...ancestors, id].join(' ')
  // Tests replace these, and the report must not notice.
  const [file, { writeSync }, { stringify }] = [fs.openSync(path.join(folder, `trace-${id}`), 'w'), fs, JSON]
  const emit = (event: object): void => void writeSync(file, `${stringify(event)}\n`)
  emit({ id, ancestors })

  const starts = [top, top.replaceAll('\\', '/'), pathToFileURL(top).href]
  const isOwn = (url: string): boolean =>
    starts.some((start) => url.startsWith(start) && !url.includes('node_modules', start.length))
  const session = new inspector.Session()
  session.connect()
  session.post('Profiler.enable')
  // Without counts V8 reports a function only once, though jest runs it again for the next file.
  session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: false })
  const report = (isLast: boolean): void =>
    session.post('Profiler.takePreciseCoverage', (error, taken) => {
      if (error) return
      const scripts = taken.result
        .filter(({ url }) => isOwn(url))
        .map(({ url, functions }) => ({
          url,
          known: functions.flatMap((it) => namesOf(it).slice(0, 1)),
          ran: functions.filter(({ ranges }) => ranges[0]?.count).flatMap(namesOf),
        }))
      emit({ scripts, isLast })
    })

  process.on('exit', () => report(true))
  if (!isMainThread) return
  watch(path.join(folder, 'hang'), starts, hangSeconds)
  if (splitsAtContexts) {
    const { createContext } = vm
    vm.createContext = (...parameters) => (report(false), createContext(...parameters))
  }
  // A runner ends its workers by this signal. No other process is given a handler, which would change how it ends.
  if (process.send && /vitest|tinypool|jest-worker/.test(process.argv[1] ?? '')) {
    const kill = process.kill.bind(process)
    process.once('SIGTERM', () => (report(true), kill(process.pid, 'SIGTERM')))
  }
}

try {
  if (process.env.MCP_FILES_TRACING) trace(JSON.parse(process.env.MCP_FILES_TRACING))
} catch {
  // The run is over, or this Node has no inspector. Without a trace the tests are picked by their imports.
}
