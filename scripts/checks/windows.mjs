// Builds the Windows binary, and runs the tests on it under Wine: node scripts/checks/windows.mjs [--no-build] [TEST…]
// Needs x64 Debian, root, debootstrap, iproute2, gcc-mingw-w64-x86-64, libz-mingw-w64-dev and micromamba, after
// "npm run build". Wine runs in a chroot, as nobody, with only a loopback network.
import fs from 'node:fs'
import path from 'node:path'
import { cached, corpus, exec } from '../../bench/corpora.mjs'
import { placeBinaries, readJson, root, run } from '../run.mjs'
import { BUILD_STD, env } from './cross.mjs'
import { debianMirror, programs } from './windows-programs.mjs'

const TARGET = 'x86_64-pc-windows-gnullvm'
/** Without its font library, Wine has been seen to start thousands. */
const MAX_THREADS = 1500
const NOBODY = '65534:65534'
const names = process.argv.slice(2).filter((word) => !word.startsWith('--'))

/** napi finds Node's functions at run time, so the library that its build script asks for can be empty. */
const stubs = cached('windows stubs', (folder) => {
  fs.writeFileSync(path.join(folder, 'libnode.dll'), '')
  for (const name of ['libnode.a', 'libnode.dll.a']) fs.writeFileSync(path.join(folder, name), '!<arch>\n')
  fs.writeFileSync(path.join(folder, 'exports.def'), 'EXPORTS\nnapi_register_module_v1\nmcp_files_serve_parser\n')
})

function build() {
  // Stripping makes the linker fold identical functions, which takes it many minutes on unoptimised code.
  const unstripped = ['--config', 'profile.dev.package.mcp-files-rs.strip=false']
  const common = ['rustc', '--target', TARGET, BUILD_STD, '--locked', ...unstripped]
  const variables = { ...env, LIBNODE_PATH: stubs }
  run('cargo-zigbuild', [...common, '--bin', 'mcp-files-parser'], { env: variables })
  const exported = ['--', '-C', `link-arg=${stubs}/exports.def`]
  run('cargo-zigbuild', [...common, '--lib', '--crate-type', 'cdylib', ...exported], { env: variables })
}

const system = cached('wine trixie', (folder) => {
  exec(
    root,
    'debootstrap',
    '--variant=minbase',
    '--include=wine,wine64,libfontconfig1',
    'trixie',
    folder,
    debianMirror(),
  )
  exec(folder, 'install', '-d', '-o', '65534', 'home/nobody')
})

const typescript = corpus(
  `npm @typescript/typescript-win32-x64@${readJson('package.json').optionalDependencies.typescript}`,
)

/** A copy of the package and its tests, with the Windows binaries. */
function install() {
  const [project, built] = [path.join(system, 'project'), path.join(root, 'target/cross', TARGET, 'debug')]
  fs.mkdirSync(project, { recursive: true })
  const parts = [
    '__test__',
    'bench',
    'crates',
    'src',
    'cli.js',
    'dist',
    'docs',
    'examples',
    'index.d.ts',
    'index.js',
    'js',
    'package.json',
    'README.md',
    'scripts',
  ]
  for (const part of parts) fs.rmSync(path.join(project, part), { recursive: true, force: true })
  exec(root, 'cp', '-a', ...parts, project)
  exec(root, 'cp', '-au', 'node_modules', project)
  exec(root, 'cp', '-auT', typescript, path.join(project, 'node_modules/@typescript/typescript-win32-x64'))
  for (const layer of programs.layers) exec(root, 'cp', '-auT', layer, path.join(system, 'opt/windows'))
  const binaries = {
    'addon.node': `${built}/mcp_files_rs.dll`,
    'mcp-files-parser.exe': `${built}/mcp-files-parser.exe`,
  }
  placeBinaries(binaries, path.join(project, 'dist'))
  const library = (/** @type {string} */ file, /** @type {string[]} */ ...sources) =>
    run('python3', ['-m', 'ziglang', 'cc', '-target', 'x86_64-windows-gnu', '-shared', '-o', file, ...sources], { env })
  library(path.join(project, 'faults.dll'), '__test__/faults/windows.c')
  library(
    path.join(system, 'opt/windows/Library/bin/conpty.dll'),
    'scripts/checks/conpty.c',
    'scripts/checks/conpty.def',
    '-lntdll',
  )
}

/** Runs Windows' Node. All that it starts ends with its PID namespace. @type {(args: string[]) => string} */
function node(args) {
  const variables = {
    HOME: '/home/nobody',
    PATH: '/usr/bin',
    LANG: 'C.UTF-8',
    WINEDEBUG: '-all',
    WINEPATH: programs.folders.map((folder) => path.win32.join('Z:/opt/windows', folder)).join(';'),
    POWERSHELL_TELEMETRY_OPTOUT: '1',
    POWERSHELL_UPDATECHECK: 'Off',
    UNDER_WINE: '1',
    FAULT_LIBRARY: String.raw`Z:\project\faults.dll`,
  }
  const settings = Object.entries(variables).map(([name, value]) => `${name}=${value}`)
  // This shell stays, as root, since a change of user would cancel --kill-child.
  const setUp = 'ip link set lo up && mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" && "$@"; exit $?'
  const confined = [
    'prlimit',
    `--nproc=${MAX_THREADS}`,
    'chroot',
    `--userspec=${NOBODY}`,
    system,
    'env',
    '-i',
    ...settings,
  ]
  // Wine saves a new registry only when its server ends. Windows' Node cannot write to a Unix pipe.
  const inside =
    'cd /project; wineboot -i >/dev/null 2>&1; wineserver -w; wine /opt/windows/node.exe "$@" </dev/null >"$HOME/log" 2>&1; true'
  const namespaces = ['--mount', '--net', '--pid', '--fork', '--kill-child']
  run('unshare', [...namespaces, 'sh', '-c', setUp, system, ...confined, 'sh', '-c', inside, 'sh', ...args])
  return fs.readFileSync(path.join(system, 'home/nobody/log'), 'utf8')
}

if (!process.argv.includes('--no-build')) build()
install()
const all = fs.readdirSync(path.join(root, '__test__')).filter((name) => name.endsWith('.test.mjs'))
const files = (names.length ? names.map((name) => `${name}.test.mjs`) : all).map((name) => `__test__/${name}`)
const report = node(['--test', '--test-reporter=spec', '--test-concurrency=2', '--test-timeout=1800000', ...files])
console.log(report)
const reasons = [...report.matchAll(/^﹣ .*\) # (.+)$/gm)].map(([, reason]) => reason)
for (const reason of new Set(reasons)) console.log(`skipped ${reasons.filter((it) => it === reason).length}: ${reason}`)
process.exitCode = /^ℹ fail 0\s+ℹ cancelled 0\b/m.test(report) ? 0 : 1
