// Generated from the admin API's records by ConsoleTypesTest, with -Dconsole.types.update. Do not edit.
declare namespace Api {
  type AccessKey = {
    id: string;
    created: string;
    last_used: string | null;
  };
  type AddedMachine = {
    user: string;
    bucket: string;
    endpoint: string;
    keys: KeyPair;
  };
  type AddedToken = {
    name: string;
    read_only: boolean;
    token: string;
  };
  type AddedUser = {
    user: User;
    keys: KeyPair;
  };
  type Alert = {
    name: string;
    subject: string;
    message: string;
    since: string;
  };
  type Alerts = {
    alerts: Alert[];
    warnings: string[];
  };
  type Attributes = {
    give: string[] | null;
    take: string[] | null;
  };
  type AttributesPreview = {
    losing: string[];
  };
  type AuditEntry = {
    id: number;
    reference: string;
    time: string;
    actor: string;
    action: string;
    detail: string;
    outcome: string | null;
  };
  type Bill = {
    clouds: BillLine[];
    servers: number;
    total: number;
  };
  type BillLine = {
    cloud: string;
    price: string;
    stored_bytes: number;
    storage: number;
    requests: number;
    egress: number;
    total: number;
  };
  type BillShares = {
    measured: string;
    buckets: BucketPart[];
    tenants: Part[];
    history: Part;
    rest: Part;
  };
  type Bucket = {
    name: string;
    owner: string;
    tenant: string;
    pool: string;
    moving: boolean;
    created: string;
    objects: number;
    versions: number;
    bytes: number;
    old_bytes: number;
    limits: BucketLimits;
    written_bytes: number;
    new_bytes: number;
    last_write: string | null;
    watch: string | null;
    watch_prefix: string;
    watch_min_bytes: number;
    last_backup: string | null;
    key_version: number;
    rekeying: boolean;
    published: boolean;
    published_at: string | null;
    revision: string;
    policy_revision: string;
    public: boolean;
  };
  type BucketLimits = {
    quota_bytes: number | null;
    dated_days: number;
    dated_kept: number;
  };
  type BucketPart = {
    name: string;
    tenant: string;
    stored_bytes: number;
    cost: number;
    freed_bytes: number;
    freed_cost: number;
  };
  type BucketRights = {
    bucket: string;
    reach: Reach;
  };
  type Burst = {
    first: string;
    last: string;
    by: string | null;
    cause: "delete" | "overwrite" | "amend" | "lifecycle" | "rewind";
    versions: number;
    bytes: number;
  };
  type Caller = {
    name: string;
    read_only: boolean;
  };
  type Choice = {
    k: number;
    prices: string[];
    month: number;
    restore: number;
    rebuild: number | null;
  };
  type Clients = {
    endpoint: string;
    region: string;
    templates: Template[];
  };
  type Cloud = {
    name: string;
    up: boolean;
    condition: "working" | "unreachable" | "lost" | "full" | "unwritable";
    stored_bytes: number;
    problem: string | null;
  };
  type CloudLocks = {
    name: string;
    lock: string | null;
    renewal: "off" | "current" | "locking" | "late" | "lapsed";
    until: string | null;
    problem: string | null;
    tampered: boolean;
    monthly_renewals: number;
    garbage_bytes: number;
    garbage_beside_packs: number;
    garbage_until: string | null;
  };
  type Cost = {
    prices_date: string;
    currency: string;
    measured_days: number | null;
    logical_bytes: number;
    deduplicated: Bill;
    one_cloud: Bill;
    dispersal: Bill;
    saving_over_one_cloud: number | null;
    saving_over_dispersal: number | null;
    history: HistoryCost | null;
    locks: LockCost | null;
    upkeep: Bill | null;
    choices: Choice[];
    shares: BillShares | null;
    notes: string[];
  };
  type CreatedBucket = {
    name: string;
    owner: string;
    tenant: string;
    pool: string;
    moving: boolean;
    created: string;
    objects: number;
    versions: number;
    bytes: number;
    old_bytes: number;
    limits: BucketLimits;
    written_bytes: number;
    new_bytes: number;
    last_write: string | null;
    watch: string | null;
    watch_prefix: string;
    watch_min_bytes: number;
    last_backup: string | null;
    key_version: number;
    rekeying: boolean;
    published: boolean;
    published_at: string | null;
    revision: string;
    policy_revision: string;
    public: boolean;
    warnings: string[];
  };
  type Credentials = {
    access_key: string;
    secret_key: string;
    session_token: string | null;
  };
  type Departure = {
    owned: string[];
    to_rekey: string[];
    warnings: string[];
  };
  type EnteredPrice = {
    cloud: string;
    rates: Rates;
    time: string;
    revision: string;
  };
  type FileEntry = {
    key: string;
    folder: boolean;
    version: string | null;
    latest: boolean;
    marker: boolean;
    size: number;
    modified: string | null;
    etag: string | null;
    storage_class: string | null;
    identity: string | null;
  };
  type GatewayStatus = {
    name: string;
    this_one: boolean;
    shipper: boolean;
  };
  type History = {
    samples: Sample[];
  };
  type HistoryCost = {
    versions: number;
    logical_bytes: number;
    stored_bytes: number | null;
    storage: number | null;
  };
  type HistorySummary = {
    earliest: string;
    versions: number;
    logical_bytes: number;
    stored_bytes: number | null;
  };
  type Job = {
    id: string;
    request: JobRequest;
    by: string;
    state: "running" | "pending" | "done" | "failed" | "cancelled";
    interrupted: boolean;
    started: string;
    ended: string | null;
    step: Step;
    estimated_download_bytes: number | null;
    result: JobReport | null;
    error: string | null;
    reference: string | null;
  };
  type JobReport = {
    at?: string;
    began?: string;
    bucket?: string;
    bytes?: number;
    bytes_read?: number;
    complete?: boolean;
    copied?: number;
    created?: boolean;
    damaged_blobs?: number;
    deleted_bytes?: number;
    download_bytes?: number;
    dropped_packs?: number;
    expired_bytes?: number;
    expired_uploads?: number;
    expired_versions?: number;
    failed?: number;
    key_version?: number;
    kits_to_issue?: string[];
    live_bytes?: number;
    locked_bytes?: number;
    locked_until?: string | null;
    lost_objects?: number;
    merged_blocks?: number;
    missing?: number;
    notes?: string[];
    objects?: number;
    older_versions?: number;
    packs?: number;
    present?: number;
    problems?: string[];
    rebuilt?: number;
    reclaimed_bytes?: number;
    removed?: number;
    replaced?: number;
    restored?: number;
    rewrapped_roots?: number;
    rewritten_packs?: number;
    settings_left?: string[];
    spared_packs?: number;
    superseded?: number;
    thinned_blocks?: number;
    unchanged?: number;
    unchecked?: number;
    unchecked_clouds?: string[];
    unrepaired_blobs?: number;
    waiting_bytes?: number;
    waiting_until?: string | null;
    warnings?: string[];
  };
  type JobRequest = {
    kind: "bucket-move" | "bucket-remove" | "cloud-replace" | "gc" | "import" | "key-replace" | "key-retire" | "publish" | "rekey" | "repair" | "rewind" | "scrub" | "unpublish";
    active?: boolean;
    at?: string;
    break_kits?: boolean;
    bucket?: string;
    bypass_governance?: boolean;
    ca_file?: string | null;
    cloud?: string;
    credentials?: Credentials | null;
    deep?: number;
    dry_run?: boolean;
    endpoint?: string | null;
    grace?: string | null;
    ignore_etags?: boolean;
    into?: string | null;
    pool?: string;
    prefix?: string | null;
    purge?: boolean;
    region?: string | null;
    repair?: boolean;
  };
  type KeyPair = {
    access_key: string;
    secret_key: string;
  };
  type KeyServerStatus = {
    address: string;
    up: boolean;
    problem: string | null;
  };
  type KeySourceStatus = {
    name: string;
    description: string;
    up: boolean;
    batches: number;
    chunks: number;
    servers: KeyServerStatus[];
  };
  type Kit = {
    serial: number;
    created: string;
    attributes: string[];
  };
  type KitFile = {
    serial: number;
    text: string;
    warnings: string[];
  };
  type LockCost = {
    renewals: number;
    requests: number;
    garbage_bytes: number;
    storage: number;
  };
  type Losses = {
    rekeyed_buckets: string[];
    revoked_kits: number[];
    handed_over: string[];
  };
  type LostObject = {
    bucket: string;
    key: string;
    version_id: string | null;
    upload_id: string | null;
    removed: boolean;
  };
  type NewBucket = {
    name: string;
    owner: string | null;
    pool: string | null;
  };
  type NewMachine = {
    name: string;
    bucket: string;
    pool: string | null;
    lock_days: number;
    expiry_days: number;
    keep_dated: number;
    quota_bytes: number | null;
    watch: string | null;
  };
  type NewUser = {
    name: string;
    email: string | null;
    tenant: string | null;
    attributes: string[] | null;
    access_key: string | null;
    secret_key: string | null;
  };
  type Page<T> = {
    items: T[];
    next: string | null;
    total?: number;
  };
  type Part = {
    name: string;
    stored_bytes: number;
    cost: number;
  };
  type Policy = {
    read: string | null;
    write: string | null;
  };
  type PolicyChange = {
    policy: Policy;
    lost_read: string[];
    lost_write: string[];
    still_admitted: string[];
    complete: boolean;
    unheld_attributes: string[];
  };
  type Pool = {
    name: string;
    clouds: string[];
    k: number;
    scheme: string;
    blow_up: number;
    hidden_from_clouds: number;
    secrecy: string;
    key_source: string;
    spare_clouds: number;
    writable: boolean;
  };
  type Preview = {
    policy: Policy;
    totals: Totals;
    losing: UserRights[];
    stranger: Reach;
    complete: boolean;
    unheld_attributes: string[];
    items: UserRights[];
    next: string | null;
  };
  type Problem = {
    type: string;
    title: string;
    status: number;
    code: string;
    detail: string;
    field?: string;
    position?: number;
    reference?: string;
    result?: unknown;
  };
  type Protection = {
    state: "off" | "protected" | "locking" | "unprotected";
    until: string | null;
    explanation: string | null;
    clouds: CloudLocks[];
  };
  type Rates = {
    storage: number;
    egress: number;
    put: number;
    get: number;
  };
  type Reach = {
    read: "none" | "some" | "all";
    write: "none" | "some" | "all";
    list: "none" | "some" | "all";
    by: ("owner" | "formula" | "s3_policy" | "bucket_acl" | "object_acl" | "deny")[];
  };
  type Removal = {
    key: string;
    version: string;
    marker: boolean;
    size: number;
    modified: string;
    time: string;
    by: string | null;
    cause: "delete" | "overwrite" | "amend" | "lifecycle" | "rewind";
    kept: boolean;
  };
  type Removals = {
    now: string;
    earliest: string;
    since: string | null;
    removed_buckets: RemovedBucket[];
    items: Removal[];
    next: string | null;
  };
  type RemovedBucket = {
    name: string;
    owner: string;
    created: string;
    time: string;
    by: string | null;
  };
  type RewindChange = {
    key: string;
    action: "restore" | "replace" | "remove";
    size: number;
  };
  type Sample = {
    time: string;
    objects: number;
    logical_bytes: number;
    stored_bytes: number;
  };
  type Status = {
    objects: number;
    logical_bytes: number;
    stored_bytes: number;
    packs: number;
    degraded_packs: number;
    clouds: Cloud[];
    pools: Pool[];
    key_sources: KeySourceStatus[];
    gateways: GatewayStatus[];
    protection: Protection;
    warnings: string[];
    older_versions: number;
    history: HistorySummary;
    last_scrub: string | null;
    last_export: string | null;
    alerts: Alert[];
  };
  type Step = {
    name: string;
    done: number;
    total: number;
  };
  type Template = {
    client: string;
    lines: string;
  };
  type Tenant = {
    name: string;
    quota_bytes: number | null;
    used_bytes: number;
    revision: string;
  };
  type Timeline = {
    bursts: Burst[];
    complete: boolean;
  };
  type Token = {
    name: string;
    created: string;
    read_only: boolean;
  };
  type Totals = {
    readers: number;
    writers: number;
    gaining: number;
    losing: number;
  };
  type User = {
    name: string;
    email: string | null;
    tenant: string;
    attributes: string[];
    created: string;
    creates_buckets: boolean;
    access_keys: AccessKey[];
    kits: Kit[];
    revision: string;
  };
  type UserRights = {
    user: string;
    read: boolean;
    write: boolean;
    could_read: boolean;
    could_write: boolean;
    draft: Reach;
    present: Reach;
  };
  type Watch = {
    watch: string;
    prefix: string | null;
    min_bytes: number;
  };
}
