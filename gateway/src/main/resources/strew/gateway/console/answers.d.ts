/** The parts of the admin API's answers that the console reads. */
declare namespace Api {
  type Page<T> = { items: T[]; next: string | null };
  type Problem = {
    code: string;
    detail: string;
    field?: string;
    position?: number;
    reference?: string;
    result?: unknown;
  };
  type AuditEntry = { outcome: string | null };
  type Caller = { name: string; read_only: boolean };

  type Cloud = { name: string; up: boolean; stored_bytes: number; problem: string | null };
  type Pool = { name: string; clouds: string[]; k: number; scheme: string; spare_clouds: number };
  type Alert = { name: string; subject: string; message: string; since: string };
  type Status = {
    objects: number;
    logical_bytes: number;
    stored_bytes: number;
    packs: number;
    degraded_packs: number;
    clouds: Cloud[];
    pools: Pool[];
    alerts: Alert[];
    warnings: string[];
  };
  type Sample = { time: string; logical_bytes: number; stored_bytes: number };

  type BillLine = {
    cloud: string;
    price: string;
    stored_bytes: number;
    storage: number;
    requests: number;
    egress: number;
    total: number;
  };
  type Bill = { clouds: BillLine[]; total: number };
  type Cost = {
    prices_date: string;
    currency: string;
    measured_days: number;
    deduplicated: Bill;
    one_cloud: Bill;
    dispersal: Bill;
    saving_over_one_cloud: number | null;
    saving_over_dispersal: number | null;
    notes: string[];
  };

  type Bucket = {
    name: string;
    owner: string;
    pool: string;
    moving: boolean;
    objects: number;
    bytes: number;
    last_write: string | null;
    watch: string | null;
    watch_prefix: string;
    watch_min_bytes: number;
    last_backup: string | null;
    key_version: number;
    rekeying: boolean;
    published: boolean;
  };
  type Policy = { read: string | null; write: string | null };
  type Standing = { user: string; read: boolean; write: boolean; could_read: boolean; could_write: boolean };
  type Preview = Page<Standing> & {
    policy: Policy;
    totals: { readers: number; writers: number; gaining: number; losing: number };
    unheld_attributes: string[];
  };

  type AccessKey = { id: string; created: string };
  type User = {
    name: string;
    email: string | null;
    tenant: string;
    attributes: string[];
    created: string;
    access_keys: AccessKey[];
    kits: { serial: number }[];
  };
  type KeyPair = { access_key: string; secret_key: string };
  type Losses = { rekeyed_buckets: string[]; revoked_kits: number[]; handed_over: string[] };

  type JobRequest = {
    kind: string;
    deep?: number;
    repair?: boolean;
    dry_run?: boolean;
    active?: boolean;
    bucket?: string;
    cloud?: string;
    pool?: string;
  };
  type Job = {
    id: string;
    request: JobRequest;
    state: "running" | "pending" | "done" | "failed" | "cancelled";
    started: string;
    ended: string | null;
    step: { name: string; done: number; total: number };
    result: Record<string, number | string[]> | null;
    error: string | null;
  };
  type LostObject = { bucket: string; key: string; upload_id: string | null };
}

/** What an element may hold. A string always becomes text. */
type Content = Node | string | false | null | undefined | Content[];
type Tone = "good" | "warn" | "bad" | "info" | "plain";
