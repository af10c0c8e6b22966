export type Endpoint = { host: string; port: number } | { path: string };

const DEFAULT_PORT = 7733;
const UNIX_PREFIX = "unix:";
const HOST_AND_PORT = /^(?:\[([^\]\s]+)\]|([^:/,[\]\s]+))(?::(\d+))?$/;

export const DEFAULT_ADDRESS = `127.0.0.1:${DEFAULT_PORT}`;

function tcpEndpoint(address: string): { host: string; port: number } | undefined {
  const parts: (string | undefined)[] = HOST_AND_PORT.exec(address) ?? [];
  const host = parts[1] ?? parts[2];
  const port = Number(parts[3] ?? DEFAULT_PORT);
  return host !== undefined && port >= 1 && port <= 65535 ? { host, port } : undefined;
}

export function endpointOf(address: string): Endpoint {
  const path = address.startsWith(UNIX_PREFIX) ? address.slice(UNIX_PREFIX.length) : undefined;
  const endpoint = path ? { path } : tcpEndpoint(address);
  if (endpoint) return endpoint;
  throw new TypeError(
    `an address must be HOST, HOST:PORT, [IPV6]:PORT or unix:PATH, got ${JSON.stringify(address)}`,
  );
}

/** One spelling for each endpoint, so that a node gets one connection. */
export function normalAddress(address: string): string {
  const endpoint = endpointOf(address);
  if ("path" in endpoint) return address;
  const { host, port } = endpoint;
  return host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`;
}

/** An address that a server named, if it is one. A server has no say in which local sockets get the token. */
export function advertisedAddress(address: unknown): string | undefined {
  const usable =
    typeof address === "string" && !address.startsWith(UNIX_PREFIX) && tcpEndpoint(address);
  return usable ? normalAddress(address) : undefined;
}
