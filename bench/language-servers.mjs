// Times answers that need a language server, from the start of our own process. Needs ty on the PATH, and Linux.
// Usage: node bench/language-servers.mjs [PACKAGE…]
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { corpus } from './corpora.mjs'
import { COMPILER_OPTIONS } from './refactorings/judges.mjs'
import { connect, familyOf, median, memoryMb, OURS, scratch, timed } from './servers.mjs'

/** Each symbol has uses that written types do not place, and each edit breaks another file. */
const PACKAGES = {
  rxjs: {
    spec: 'npm rxjs@7.8.1 src',
    symbols: ['Subscription.add', 'Subject.complete', 'AsyncAction.schedule', 'Observable.pipe', 'Subscription.closed'],
    edit: ['internal/util/arrRemove.ts', 'item: T)', 'item: T, extra: 1)'],
  },
  effect: {
    spec: 'npm effect@3.10.0 src',
    symbols: [
      'FiberRuntime.addObserver',
      'FiberRuntime.getFiberRef',
      'FiberRuntime.unsafePoll',
      'FiberRuntime.tell',
      'FiberRuntime.id',
    ],
    edit: ['internal/ringBuffer.ts', 'put(value: A)', 'put(value: A, extra: 1)'],
  },
  django: {
    spec: 'pypi django==5.1.2',
    symbols: [
      'Query.get_compiler',
      'QuerySet.select_related',
      'Options.get_field',
      'SQLCompiler.execute_sql',
      'QuerySet.filter',
    ],
    edit: ['django/utils/module_loading.py', 'def import_string(dotted_path)', 'def import_string(dotted_path, extra)'],
  },
}

const chosen = process.argv.slice(2)
console.log(
  '| Package | First `find_references`, from the start | Other symbols, median and most | Asked again | Edit with its errors | After another edit of that file | Memory, all processes |\n|---|---|---|---|---|---|---|',
)
for (const [label, { spec, symbols, edit }] of Object.entries(PACKAGES).filter(
  ([name]) => chosen.length === 0 || chosen.includes(name),
)) {
  const root = scratch()
  fs.cpSync(corpus(spec), root, { recursive: true })
  for (const name of fs.readdirSync(root).filter((it) => it.startsWith('tsconfig'))) fs.rmSync(path.join(root, name))
  fs.writeFileSync(path.join(root, 'tsconfig.json'), JSON.stringify({ compilerOptions: COMPILER_OPTIONS }))
  const { ms: startMs, value: server } = await timed(() => connect(OURS, root))
  const find = async (/** @type {string} */ symbol) => {
    const { ms, value: reply } = await timed(() => server.call('find_references', { symbol }))
    assert.doesNotMatch(reply, /language server|matched by name/, symbol)
    console.error(
      `${label} ${symbol}: ${ms.toFixed(0)} ms. ${reply.match(/(?<=^--- )(\d+ uses?|Then \d+)/gm)?.join(', ')}`,
    )
    return ms
  }
  const [first, again, edits] = /** @type {[number[], number[], number[]]} */ ([[], [], []])
  for (const symbol of symbols) first.push(await find(symbol))
  for (const symbol of symbols) again.push(await find(symbol))
  const [file_path, old_string, new_string] = edit
  for (let round = 0; round < 5; round++) {
    const { ms, value: reply } = await timed(() => server.call('search_replace', { file_path, old_string, new_string }))
    console.error(
      `${label} edit: ${ms.toFixed(0)} ms, ${reply.match(/New type error/g)?.length ?? 0} errors shown${/in time/.test(reply) ? ', not all files checked' : ''}`,
    )
    edits.push(/New type error/.test(reply) ? ms : Infinity)
    await server.call('undo_edit', {})
  }
  // A second edit of a file is compared with what the first one's check found.
  const following = []
  for (let round = 0; round < 5; round++) {
    const { ms, value: reply } = await timed(() => server.call('search_replace', { file_path, old_string, new_string }))
    following.push(/New type error/.test(reply) ? ms : Infinity)
    await server.call('search_replace', { file_path, old_string: new_string, new_string: old_string })
  }
  const memory = familyOf(server.pid).reduce((sum, pid) => sum + (memoryMb(pid, 'VmRSS') || 0), 0)
  const later = first.slice(1)
  const cells = [
    startMs + (first[0] ?? NaN),
    `${median(later).toFixed(0)}, ${Math.max(...later).toFixed(0)}`,
    median(again),
    median(edits),
    median(following),
  ]
  console.log(
    `| ${label} | ${cells.map((cell) => `${typeof cell === 'number' ? cell.toFixed(0) : cell} ms`).join(' | ')} | ${memory.toFixed(0)} MB |`,
  )
  await server.close()
}
