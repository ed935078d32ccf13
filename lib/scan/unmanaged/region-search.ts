/** Finds, in one region, the resources of the types that no kind lists: through the provider, and by their tags. */
import type { JsonObject } from "../../base/json";
import { getOrAdd, groupBy } from "../../base/maps";
import { type ChildType, kindOf, type TaggedResource } from "../../clouds";
import { text } from "../../drift/attributes";
import type { ListedResource } from "../../providers/types";
import { type Candidate, holderOf } from "./candidate";
import { judge, type Judging } from "./judge";
import { missOf } from "./lister";
import { listedId } from "./managed";
import type { SearchLog } from "./search-log";

export interface RegionRequest extends Judging {
  region: string;
  /** Global types are searched with one region only. */
  withGlobal: boolean;
  /** What the kinds listed here, and globally if `withGlobal`. */
  swept: Candidate[];
  /** Whether a type is in the scope, or holds one that is. */
  wants(type: string): boolean;
  log: SearchLog;
}

const NEEDS_ARGUMENTS = "The provider lists them only under something that Suture cannot list.";
const UNKNOWN_TYPE = "Suture cannot tell yet whether these are resources, or settings that every account has.";
const ONLY_AS_PARTS = "They are looked for only under unmanaged resources, as a managed one often makes them itself.";

export class RegionSearch {
  private readonly byType = new Map<string, Promise<Candidate[]>>();
  private readonly tagged: Map<string, TaggedResource[]>;
  /** By type and id. */
  private readonly tags: Map<string, TaggedResource["tags"]>;

  constructor(private readonly request: RegionRequest) {
    const tagged = Array.isArray(request.survey.tagged) ? request.survey.tagged : [];
    this.tagged = groupBy(tagged, ({ type }) => type);
    this.tags = new Map(tagged.map(({ type, id, tags }) => [`${type} ${id}`, tags]));
  }

  /** All but those of `swept`. A part's `parent` may be one of them. */
  async run(): Promise<Candidate[]> {
    const types = new Set([...Object.keys(this.request.lister?.listable ?? {}), ...this.tagged.keys()]);
    const found = await Promise.all(
      [...types].filter((type) => !kindOf(type)?.inventory).map((type) => this.all(type)),
    );
    return found.flat();
  }

  private all(type: string): Promise<Candidate[]> {
    return getOrAdd(this.byType, type, () => this.find(type));
  }

  private async find(type: string): Promise<Candidate[]> {
    if (kindOf(type)?.inventory) return this.request.swept.filter((one) => one.type === type);
    const listed = await this.fromProvider(type);
    const ids = new Set(listed.map(({ id }) => id));
    // The provider gave the last revision, and the others would come back here.
    const isListedWhole = this.request.rules.types[type]?.revision && listed.length > 0;
    const others = isListedWhole ? [] : (this.tagged.get(type) ?? []).filter(({ id }) => !ids.has(id));
    return [...listed, ...(await Promise.all(others.map((one) => this.fromTags(one)))).flat()];
  }

  private async fromTags({ importId, parent: named, ...found }: TaggedResource): Promise<Candidate[]> {
    const parent = named && (await this.all(named.type)).find(({ id }) => id === named.id);
    if (!this.request.wants(found.type) && parent?.standing !== "unmanaged") return [];
    if (parent?.standing === "built-in") return [];
    return [await judge({ ...found, parent, importAs: importId ? { id: importId } : undefined }, this.request)];
  }

  private async fromProvider(type: string): Promise<Candidate[]> {
    const { lister, rules, log, wants, withGlobal } = this.request;
    const needs = lister?.listable[type];
    if (!needs) return [];
    const { attributes } = (await lister.provider.schema(type))!;
    const region = attributes.region ? this.request.region : "";
    const { child, skip, limit, configs, isStandalone } = rules.types[type] ?? {};
    if (child) return this.children(type, region, child);
    if (!wants(type) || (!region && !withGlobal)) return [];

    const isResource = isStandalone || configs || (attributes.tags && !type.includes("_default_"));
    const why = skip ?? (needs.length > 0 && !configs ? NEEDS_ARGUMENTS : isResource ? undefined : UNKNOWN_TYPE);
    if (why ?? limit) log.miss(type, "", "not-listable", (why ?? limit)!);
    if (why) return [];
    log.types.add(type);
    const items = (await Promise.all((configs ?? [{}]).map((config) => this.list(type, region, config)))).flat();
    return Promise.all(this.lastRevisions(type, items).map((item) => this.judged(type, region, item)));
  }

  private async children(type: string, region: string, child: ChildType): Promise<Candidate[]> {
    const { log, wants, lister } = this.request;
    const standsAlone = child.underManaged === "unmanaged" && wants(type);
    const parents = (await this.all(child.parent)).filter(
      (one) => one.standing === "unmanaged" || holderOf(one) || (one.standing === "managed" && standsAlone),
    );
    log.types.add(type);
    log.dependsOn(type, child.parent);
    if (child.underManaged === "skipped") log.miss(type, "", "not-listable", ONLY_AS_PARTS);
    if (parents.length === 0) return [];

    const { config, parentIn, parentId = (value) => value } = child;
    const found = config
      ? parents.map(async (parent) => {
          const items = await this.list(type, region, config({ id: parent.id, identity: parent.identity ?? {} }), true);
          return Promise.all(items.map((item) => this.judged(type, region, item, parent)));
        })
      : (await this.list(type, region, {})).map(async (item) => {
          const { identity } = item;
          const named = identity[parentIn!] ?? (await lister!.read(type, { identity })).live?.[parentIn!];
          const parent = parents.find(({ id }) => id === parentId(text(named)));
          return parent ? [await this.judged(type, region, item, parent)] : [];
        });
    return (await Promise.all(found)).flat();
  }

  private async list(type: string, region: string, config: JsonObject, hasParent = false): Promise<ListedResource[]> {
    const { lister, log, rules } = this.request;
    const { items, error } = await lister!.list(type, config);
    // The parent may have gone since it was listed, or have none of these.
    if (error && !(hasParent && rules.absent.test(error))) {
      const { cause, reason } = missOf(error);
      log.miss(type, region, cause, reason);
    }
    // A listing that walks several others can meet one resource twice.
    return [...new Map(items.map((item) => [listedId(item), item])).values()];
  }

  private lastRevisions(type: string, items: ListedResource[]): ListedResource[] {
    const { revision } = this.request.rules.types[type] ?? {};
    if (!revision) return items;
    const numberOf = ({ identity }: ListedResource): number => Number(/\d+$/.exec(String(identity[revision])));
    const inOrder = items.toSorted((left, right) => numberOf(left) - numberOf(right));
    return [...new Map(inOrder.map((item) => [listedId(item, revision), item])).values()];
  }

  private judged(type: string, region: string, item: ListedResource, parent?: Candidate): Promise<Candidate> {
    const id = listedId(item, this.request.rules.types[type]?.revision);
    const identity = Object.fromEntries(Object.entries(item.identity).filter(([, value]) => value !== null));
    const tags = this.tags.get(`${type} ${id}`);
    return judge(
      { type, region, id, name: item.displayName || id, identity, importAs: { identity }, tags, parent },
      this.request,
    );
  }
}
