// What it costs to record commands, in a git checkout of Linux's tree, beside `git status`. Linux only.
import fs from 'node:fs'
import path from 'node:path'
import { cached, corpus, exec } from './corpora.mjs'
import { connect, median, memoryMb, OURS, scratch, timed } from './servers.mjs'

const cwd =
  process.argv[2] ??
  cached('linux checkout', (folder) => {
    exec(folder, 'cp', '-a', `${corpus('deb linux-source-6.1')}/.`, '.')
    const git = ['-c', 'gc.auto=0', '-c', 'user.name=bench', '-c', 'user.email=bench@example.com']
    for (const words of ['init -q', 'add -A', 'commit -qm start']) exec(folder, 'git', ...git, ...words.split(' '))
  })

/** @type {(count: number, work: () => unknown) => Promise<number>} */
async function medianMs(count, work) {
  const times = []
  for (let i = 0; i < count; i++) times.push((await timed(work)).ms)
  return median(times)
}

/** @type {(measure: string, value: number, unit?: string) => void} */
const print = (measure, value, unit = 'ms') => console.log(`${measure}: ${value.toFixed(value < 20 ? 1 : 0)} ${unit}`)

/** @type {(pid: number) => number} The files with no name that a process holds open. */
function unnamedMb(pid) {
  const open = fs.readdirSync(`/proc/${pid}/fd`).map((number) => `/proc/${pid}/fd/${number}`)
  const unnamed = open
    .flatMap((file) => fs.statSync(file, { throwIfNoEntry: false }) ?? [])
    .filter((it) => it.isFile() && !it.nlink)
  return unnamed.reduce((sum, { size }) => sum + size, 0) / 2 ** 20
}

print('git status', await medianMs(5, () => exec(cwd, 'git', 'status', '--porcelain')))
for (const options of ['--record-commands off', '--index poll', '--index watch']) {
  const server = await connect({ args: [...OURS.args, ...options.split(' ')] }, cwd)
  const echo = () => server.call('execute_command', { command: 'echo hi' })
  print(`${options}, the first command`, await medianMs(1, echo))
  print(`${options}, a later command`, await medianMs(21, echo))
  print(`${options}, copies`, unnamedMb(server.pid), 'MB')
  print(`${options}, memory`, memoryMb(server.pid, 'VmRSS'), 'MB')
  if (options.endsWith('watch')) {
    print('rm -rf fs', await medianMs(1, () => server.call('execute_command', { command: 'rm -rf fs' })))
    print('its undo', await medianMs(1, () => server.call('undo_edit', {})))
    if (exec(cwd, 'git', 'status', '--porcelain')) throw new Error('The undo left the tree changed.')
  }
  await server.close()
}

for (const count of [3000, 30_000]) {
  const root = scratch()
  for (let i = 0; i < count; i++) {
    fs.mkdirSync(path.join(root, 'old', `${i % 100}`), { recursive: true })
    fs.writeFileSync(path.join(root, 'old', `${i % 100}`, `${i}.txt`), `${i}`)
  }
  const server = await connect(OURS, root)
  await server.call('move_file', { source: 'old', destination: 'new' })
  await server.call('write_file', { path: 'note.txt', content: 'moved' })
  print(`back_to over a move of ${count} files`, await medianMs(1, () => server.call('undo_edit', { back_to: '1h' })))
  await server.call('execute_command', { command: 'rm -rf old', timeout_ms: 45_000 })
  print(`undo of deleting ${count} files`, await medianMs(1, () => server.call('undo_edit', {})))
  await server.close()
}
