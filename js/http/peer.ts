// Which user is at the other end of a loopback connection. Only Linux tells, in its tables of sockets.
import fs from 'node:fs/promises'
import type { Socket } from 'node:net'

const TABLES = ['/proc/net/tcp', '/proc/net/tcp6']

const verdicts = new WeakMap<Socket, Promise<boolean>>()

/** The owners of the open sockets whose ends are at these ports. A closed one has no inode, and is listed as root's. */
async function owners(localPort: number | undefined, remotePort: number | undefined): Promise<number[]> {
  const tables = await Promise.all(TABLES.map((table) => fs.readFile(table, 'latin1').catch(() => '')))
  const portOf = (address = ''): number => Number.parseInt(address.split(':')[1] ?? '', 16)
  return tables
    .flatMap((table) => table.split('\n'))
    .map((row) => row.trim().split(/\s+/))
    .filter(([, local, remote]) => portOf(local) === localPort && portOf(remote) === remotePort)
    .filter((fields) => fields[9] !== '0')
    .map((fields) => Number(fields[7]))
}

/** Whether the tables are there, and name us as the owner of the port that we listen on. */
export const canTellCallers = async (port: number): Promise<boolean> =>
  (await owners(port, 0)).includes(process.geteuid?.() ?? -1)

async function isOwn({ localPort, remotePort }: Socket): Promise<boolean> {
  // A table that changes while it is read can skip a row.
  for (let tries = 0; tries < 3; tries++) {
    const found = await owners(remotePort, localPort)
    if (found.length) return found.every((user) => user === process.geteuid?.())
  }
  return false
}

export function isFromOwnUser(socket: Socket): Promise<boolean> {
  const verdict = verdicts.get(socket) ?? isOwn(socket)
  verdicts.set(socket, verdict)
  return verdict
}
