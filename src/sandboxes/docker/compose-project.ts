import { lastOfEach, mapValues } from "../../base/collections.ts";
import { hashOf } from "../../base/files.ts";
import { HOST_LOGS, MAIN, type Model, type Service } from "./compose-file.ts";
import type { Launch } from "./container.ts";
import { withLimits } from "./limits.ts";

/** The network through which sidecars reach the internet while `main` cannot. */
const OUTSIDE = "connector-evals-outside";
/** Without this, the containers of an internal network can still reach the host, at its address on their bridge. */
const CLOSED = { internal: true, driver_opts: { "com.docker.network.bridge.inhibit_ipv4": "true" } };

/** Who may reach the internet by another way than the gateway. */
export type Reach = "all" | "sidecars" | "none";

/** The model for one trial. Trials of a task run side by side, so nothing in it has a fixed name or a host port. */
export function projectFor(model: Model, launch: Launch, reach: Reach): Model {
  const { id, labels, image, settings, limits, capabilities } = launch;
  const logs = sharedLogs(model);
  const alone = Object.keys(model.services).length === 1 && reach !== "all";
  const services = mapValues(model.services, (service, name): Service => {
    const { ports: _, container_name: alias, build: __, ...rest } = service;
    const networks = mapValues(service.networks ?? {}, (endpoint) =>
      alias ? { ...endpoint, aliases: [...(endpoint?.aliases ?? []), alias] } : endpoint,
    );
    const hadWayOut = Object.keys(networks).some((network) => !model.networks?.[network]?.internal);
    const outside = reach === "sidecars" && name !== MAIN && hadWayOut;
    return {
      ...rest,
      container_name: containerName(id, name),
      pull_policy: "never",
      labels: Object.assign({}, service.labels, labels),
      networks: { ...networks, ...(outside && { [OUTSIDE]: null }) },
      volumes: (service.volumes ?? []).map((mount) =>
        mount.source?.startsWith(HOST_LOGS)
          ? { type: "volume", source: hashOf(mount.source), target: mount.target, read_only: mount.read_only }
          : mount,
      ),
    };
  });
  const main = services.main as Service;
  const gpus = { driver: "nvidia", count: settings.gpus, capabilities: ["gpu"] };
  const own = <Resource extends Record<string, unknown>>({ name, ...resource }: Resource): object =>
    resource.external ? { name, ...resource } : { ...resource, labels: Object.assign({}, resource.labels, labels) };
  return {
    ...model,
    name: id,
    services: {
      ...services,
      main: {
        ...(settings.gpus && { deploy: { resources: { reservations: { devices: [gpus] } } } }),
        ...withLimits(main, limits),
        image,
        cap_add: [...new Set([...(main.cap_add ?? []), ...capabilities])],
        volumes: lastOfEach([...logs, ...(main.volumes ?? [])], ({ target }) => target),
        ...(alone && { network_mode: "none", networks: undefined }),
      },
    },
    networks: {
      ...mapValues(model.networks ?? {}, (network) => ({
        ...own(network),
        ...(reach !== "all" && !network.external && CLOSED),
      })),
      [OUTSIDE]: { labels },
    },
    volumes: {
      ...mapValues(model.volumes ?? {}, (volume) => ({ ...own(volume) })),
      ...Object.fromEntries(logs.map(({ source }) => [source, { labels }])),
    },
  };
}

export function containerName(project: string, service: string): string {
  return `${project}-${service}`;
}

/** Every name and fixed address by which `main` may reach a service. */
export function serviceHosts({ services }: Model): string[] {
  const hosts = Object.entries(services).flatMap(([name, { container_name, hostname, networks = {} }]) => [
    ...[name, container_name, hostname],
    ...Object.values(networks).flatMap((endpoint) => [...(endpoint?.aliases ?? []), endpoint?.ipv4_address]),
  ]);
  return [...new Set(hosts.filter((host) => host !== undefined))];
}

/** Why `main` would have a way out beside the gateway, if it would. */
export function gatewayBypass({ services: { main }, networks = {} }: Model): string | undefined {
  if (main.network_mode !== undefined && main.network_mode !== "none") return `network_mode: ${main.network_mode}`;
  const open = Object.keys(main.networks ?? {}).find(
    (name) => networks[name]?.external || (networks[name]?.driver ?? "bridge") !== "bridge",
  );
  return open && `the network "${open}", which is not a bridge of the task's own`;
}

/** No folder of the host is mounted for logs, so a volume stands in wherever a service asks for one. */
function sharedLogs({ services }: Model): { type: string; source: string; target: string }[] {
  return Object.values(services)
    .flatMap(({ volumes = [] }) => volumes)
    .flatMap(({ source }) => (source?.startsWith(HOST_LOGS) ? [source] : []))
    .map((source) => ({ type: "volume", source: hashOf(source), target: source.replace(HOST_LOGS, "/logs") }));
}
