'use strict';
// Every value reaches the page as a text node. The policy makes the browser refuse any other way.

const POLL_MILLIS = 1000;
const PATIENCE_MILLIS = 6000;
const TIMELINE_SECONDS = 300;
const MOST_ROWS = 5;
const MOST_CHARTS = 6;
const POOL = 'pooled connections';
const CONDITIONS = ['tenant', 'tag', 'digest', 'user', 'application', 'kind', 'table', 'sql_like'];
const LONGEST_NAME = 128;
const CHANGEABLE = ['active_statements', 'max_connections', 'max_queued'];

const pagePath = location.pathname.replace(/\/+$/, '');
const sqlPath = pagePath.replace(/\/console$/, '');
const byId = id => document.getElementById(id);

let data = null;
let heardAt = null;
let paused = false;
let pointerIsDown = false;
const expanded = new Set();

// Elements.

function el(name, className, ...children) {
  const node = document.createElement(name);
  if (className) node.className = className;
  node.append(...children.flat().filter(child => child != null && child !== false));
  return node;
}

function button(label, action) {
  const node = el('button', '', label);
  node.type = 'button';
  node.addEventListener('click', action);
  return node;
}

const empty = text => el('p', 'empty', text);
const chip = (label, value) => value != null && el('span', 'chip', el('i', '', label), el('bdi', '', value));

function sql(row) {
  if (row.sql == null) return null;
  const node = el('code', 'sql', row.digest && el('span', 'faint', row.digest + ' '), el('bdi', '', row.sql));
  node.title = row.sql;
  return node;
}

/** A checkout has no digest, and its SQL is only the name of the call. */
const who = row => [chip('tag', row.tag), chip('tenant', row.tenant), (row.digest ?? row.tag == null) && sql(row)];

function bar(part, isFull) {
  const filled = el('div');
  filled.style.width = 100 * Math.min(1, part || 0) + '%';
  return el('div', isFull ? 'bar full' : 'bar', filled);
}

/** Each column is a heading, a class and a function from a row to its cell. */
function showTable(id, rows, columns, ifEmpty) {
  const shown = expanded.has(id) ? rows : rows.slice(0, MOST_ROWS);
  const toggle = () => { expanded.delete(id) || expanded.add(id); render(); };
  byId(id).replaceChildren(el('div', '',
    rows.length === 0 ? empty(ifEmpty) : el('table', '',
      el('thead', '', el('tr', '', columns.map(([title, kind]) => el('th', kind, title)))),
      el('tbody', '', shown.map(row => el('tr', '', columns.map(([, kind, cell]) => el('td', kind, cell(row))))))),
    rows.length > MOST_ROWS && button(expanded.has(id) ? 'Show fewer' : `Show all ${rows.length}`, toggle)));
}

// Figures.

const count = number => Math.round(number).toLocaleString('en');
const sum = (rows, column) => rows.reduce((total, row) => total + (row[column] ?? 0), 0);
const greatest = (rows, column) => rows.reduce((most, row) => Math.max(most, row[column] ?? 0), 0);
const largestFirst = (rows, column) => [...rows].sort((a, b) => (b[column] ?? 0) - (a[column] ?? 0));

function time(millis) {
  if (millis == null) return '–';
  if (millis < 10) return millis.toFixed(millis < 1 ? 2 : 1) + ' ms';
  if (millis < 1000) return Math.round(millis) + ' ms';
  if (millis < 120e3) return (millis / 1e3).toFixed(1) + ' s';
  return millis < 7200e3 ? Math.round(millis / 60e3) + ' min' : (millis / 3600e3).toFixed(1) + ' h';
}

function groupBy(rows, columns) {
  const groups = new Map();
  for (const row of rows) {
    const key = JSON.stringify(columns.map(column => row[column] ?? null));
    groups.has(key) ? groups.get(key).push(row) : groups.set(key, [row]);
  }
  return [...groups.values()];
}

/** One row for each group, as a cluster's JVMs each have their own. */
function merge(rows, keys, summed, greatestOf = []) {
  return groupBy(rows, keys).map(group => Object.assign({}, group[0],
    ...summed.map(column => ({[column]: sum(group, column)})),
    ...greatestOf.map(column => ({[column]: group.some(row => row[column] != null) ? greatest(group, column) : null}))));
}

/** The largest groups of the same tag and shape. A group names its tenant if one has most of it. */
function largestGroups(rows) {
  const counted = rows.map(row => ({count: 1, ...row}));
  const groups = groupBy(counted, ['tag', 'digest']).map(group => {
    const [tenant] = largestFirst(merge(group, ['tenant'], ['count']), 'count');
    const total = sum(group, 'count');
    return {...tenant, tenant: tenant.count > total / 2 ? tenant.tenant : null, count: total, age: greatest(group, 'age')};
  });
  return largestFirst(groups, 'count');
}

// The verdict: who waits, for what, and who has it.

const limitName = wait => wait.waiting_for === POOL ? 'a connection of the pool'
  : wait.waiting_for === 'pool_reserve' ? 'the slow queues’ part of the pool'
  : wait.waiting_for === 'pause_when' ? 'a pause to end'
  : wait.waiting_for === 'autopilot' ? 'autopilot’s limit' : wait.waiting_for;

/** The JVMs of a cluster each give a shared limit's whole capacity. */
const limits = tables => groupBy(tables.limits, ['queue', 'limit']).map(group => ({
  ...group[0], jvm: null, used: sum(group, 'used'),
  capacity: (group[0].scope === 'cluster' ? greatest : sum)(group, 'capacity'),
}));

const limitOf = (tables, wait) => limits(tables).find(one => one.limit === wait.waiting_for && one.queue == wait.limit_of);

function occupantsOf(tables, waits) {
  const {waiting_for: name, queue, limit_of: owner} = waits[0];
  if (name === 'autopilot') {
    const heavy = tables.running.filter(row => row.flow != null && row.flow !== 'light');
    return heavy.length > 0 ? heavy : tables.holders;
  }
  const rows = /connections|pool/.test(name) ? tables.holders : tables.running;
  const isShared = owner == null || owner !== queue;
  const tenants = name.startsWith('tenant_') ? new Set(waits.map(wait => wait.tenant)) : null;
  return rows.filter(row => (isShared || row.queue === queue) && (!tenants || tenants.has(row.tenant)));
}

function answers(title, groups, ifEmpty, withButtons) {
  return el('div', '', el('h3', '', title), groups.length === 0 ? empty(ifEmpty)
    : groups.slice(0, 3).map(group => el('div', 'answer', el('b', '', count(group.count) + '×'), who(group),
      withButtons && stopButtons(group))));
}

function shortage(tables, waits) {
  const limit = limitOf(tables, waits[0]);
  return el('div', 'answers',
    answers('Who waits', largestGroups(waits)),
    el('div', '', el('h3', '', 'For what'), el('b', '', limitName(waits[0])), ' ', chip('queue', waits[0].limit_of),
      el('div', '', limit && `${count(limit.used)} of ${count(limit.capacity)} in use. `, `Longest wait: ${time(greatest(waits, 'age'))}`)),
    answers('Who has it', largestGroups(occupantsOf(tables, waits)), 'Nobody at this moment.', true));
}

function calm(tables) {
  const heaviest = ['digest', 'tag', 'tenant'].map(by => statistics(tables, by).find(row => row.name != null));
  const [digest, tag, tenant] = heaviest;
  const share = row => el('b', '', Math.round(100 * row.total_time / (sum(tables.totals, 'total_time') || 1)) + '%');
  const refused = sum(tables.totals, 'refused');
  const period = byId('last').selectedOptions[0].text;
  return el('div', 'answers',
    answers('Running now', largestGroups(tables.running), 'Nothing at this moment.', true),
    el('div', '', el('h3', '', 'Most database time, ' + period),
      !digest && empty('No statement has ended.'),
      digest && el('div', 'answer', share(digest), sql({...digest, digest: digest.name})),
      tag && el('div', 'answer', share(tag), chip('tag', tag.name)),
      tenant && el('div', 'answer', share(tenant), chip('tenant', tenant.name))),
    el('div', '', el('h3', '', 'Statements, ' + period),
      el('div', '', el('b', '', count(sum(tables.totals, 'calls'))), ' ran'),
      el('div', refused > 0 ? 'waiting' : '', el('b', '', count(refused)), ' refused or stopped')));
}

function showVerdict(tables) {
  const waiting = sum(tables.waits, 'count');
  const shortages = groupBy(tables.waits, ['waiting_for', 'limit_of']).sort((a, b) => sum(b, 'count') - sum(a, 'count'));
  byId('verdict').className = waiting > 0 ? 'wide alarm' : 'wide';
  byId('verdict').replaceChildren(
    el('h2', '', waiting === 0 ? 'Nobody is waiting'
      : `${count(waiting)} ${waiting === 1 ? 'caller is' : 'callers are'} waiting, for up to ${time(greatest(tables.waits, 'age'))}`),
    ...waiting === 0 ? [calm(tables)] : shortages.slice(0, 3).map(waits => shortage(tables, waits)));
  document.title = waiting === 0 ? 'Sluice' : `(${waiting}) Sluice`;
}

// The timeline.

/** The load at each second, oldest first. A JVM's point stands for the second around it. */
function series(points, column) {
  const total = new Array(TIMELINE_SECONDS).fill(0);
  for (const ofJvm of groupBy(points, ['jvm'])) {
    const own = new Array(TIMELINE_SECONDS).fill(0);
    for (const point of ofJvm) {
      for (const age of [Math.floor(point.age / 1000), Math.floor(point.age / 1000 - .5)]) {
        if (age >= 0 && age < TIMELINE_SECONDS) own[TIMELINE_SECONDS - 1 - age] = point[column];
      }
    }
    own.forEach((value, second) => total[second] += value);
  }
  return total;
}

function chart(points) {
  const running = series(points, 'running');
  const waiting = series(points, 'waiting');
  const both = running.map((value, second) => value + waiting[second]);
  const peak = Math.max(1, ...both);
  const svg = document.createElementNS('http://www.w3.org/2000/svg', 'svg');
  svg.setAttribute('viewBox', `0 ${-peak} ${TIMELINE_SECONDS} ${peak}`);
  svg.setAttribute('preserveAspectRatio', 'none');
  svg.setAttribute('role', 'img');
  svg.setAttribute('aria-label', `At most ${Math.max(...running)} running and ${Math.max(...waiting)} waiting`);
  for (const [kind, values] of [['waiting', both], ['running', running]]) {
    const area = document.createElementNS(svg.namespaceURI, 'path');
    area.setAttribute('class', kind);
    area.setAttribute('d', `M0 0${values.map(value => `V${-value}h1`).join('')}V0z`);
    svg.append(area);
  }
  return el('figure', '',
    el('figcaption', '', chip('queue', points[0].queue), el('span', 'faint', 'peak ' + count(peak))),
    svg, el('div', 'axis', el('span', '', '5 min ago'), el('span', '', 'now')));
}

function showTimeline(tables) {
  const load = points => sum(points, 'running') + sum(points, 'waiting');
  const busiest = groupBy(tables.timeline, ['queue']).sort((a, b) => load(b) - load(a)).slice(0, MOST_CHARTS);
  busiest.sort((a, b) => a[0].queue.localeCompare(b[0].queue));
  byId('timeline').replaceChildren(...busiest.length === 0
    ? [empty('Sluice looks once a second, and has found nothing running or waiting.')] : busiest.map(chart));
}

// The tables.

const place = row => [chip('queue', row.queue), chip('JVM', row.jvm)];

const actions = buttons => data.writable ? [['', 'number actions', buttons]] : [];

function showLiveTables(tables) {
  const waits = merge(tables.waits, ['queue', 'waiting_for', 'tag', 'tenant', 'digest'], ['count'], ['age']);
  showTable('waits', largestFirst(waits, 'count'), [
    ['Who', '', row => [chip('queue', row.queue), ...who(row)]],
    ['For', 'word minor', row => row.waiting_for],
    ['Count', 'number', row => count(row.count)],
    ['Longest', 'number', row => time(row.age)],
  ], 'Nobody is waiting.');
  showTable('running', largestFirst(tables.running, 'age'), [
    ['Who', '', row => [...place(row), ...who(row)]],
    ['Age', 'number', row => time(row.age)],
    ...actions(row => [button('Cancel', () => cancel(row)), row.queue && button('Time limit', () => change({queue: row.queue, limit: 'statement_timeout', capacity: '30s'}))]),
  ], 'No statement is running.');
  showTable('holders', largestFirst(tables.holders, 'age'), [
    ['Who', '', row => [...place(row), row.origin !== row.tag && chip('from', row.origin), ...who(row)]],
    ['State', 'word', row => row.state],
    ['Age', 'number', row => time(row.age)],
  ], 'No connection is held.');
  const fullest = limits(tables).map(row => ({...row, part: row.used / (row.capacity || 1)}));
  showTable('limits', largestFirst(fullest, 'capacity').reverse(), [
    ['Limit', '', row => [row.limit, ' ', ...place(row), bar(row.part, row.part >= 1)]],
    ['In use', 'number', row => `${count(row.used)} of ${count(row.capacity)}`],
    ...actions(row => CHANGEABLE.includes(row.limit) && button('Change', () => change(row))),
  ], 'No limit is set.');
  showTable('rules', groupBy(tables.rules, ['name']).map(group => group[0]), [
    ['Who', '', row => [el('div', 'faint', row.name), ...CONDITIONS.map(column => chip(column, row[column]))]],
    ['Effect', 'minor', row => row.reject ?? [chip('queue', row.queue), chip('priority', row.query_priority)]],
    ['Lapses', 'number', row => row.until == null ? 'never' : new Date(row.until).toLocaleTimeString()],
    ...actions(row => button('Drop', () => confirm(`Drop the rule ${row.name}?`) && run('DROP QUEUE RULE ' + quotedName(row.name)))),
  ], 'No rule was made by SQL or by a quarantine.');
}

function statistics(tables, by) {
  const summed = ['calls', 'total_time', 'waits', 'wait_time', 'refused', 'connection_time'];
  return largestFirst(merge(tables[by], ['name'], summed, ['p50', 'p99']), 'total_time');
}

function showStatistics(tables) {
  const total = sum(tables.totals, 'total_time') || 1;
  const used = ['DB time', 'number', row => [time(row.total_time), bar(row.total_time / total)]];
  const calls = ['Calls', 'number minor', row => count(row.calls)];
  const p99 = ['p99', 'number', row => time(row.p99)];
  const waited = ['Waited', 'number minor', row => row.waits > 0 ? time(row.wait_time) : '–'];
  const refused = ['Refused', 'number minor', row => row.refused > 0 ? el('b', 'waiting', count(row.refused)) : '–'];
  showTable('digest', statistics(tables, 'digest'), [
    ['Digest and SQL', '', row => sql({...row, digest: row.name}) ?? row.name],
    used, calls, ['p50', 'number minor', row => time(row.p50)], p99, waited, refused,
    ...actions(row => stopButtons({digest: row.name})),
  ], 'No statement has ended in this time.');
  for (const by of ['tag', 'tenant']) {
    const rows = statistics(tables, by);
    showTable(by, rows.some(row => row.name != null) ? rows : [], [
      ['Name', '', row => row.name == null ? el('span', 'faint', 'no ' + by) : el('bdi', '', row.name)],
      used, ['Held', 'number', row => time(row.connection_time)], calls, waited, refused,
      ...actions(row => stopButtons({[by]: row.name})),
    ], `No statement has had a ${by} in this time. A Workload gives it one.`);
  }
}

function showAdvice(tables) {
  const rows = groupBy(tables.advice, ['setting']).map(group => group[0]);
  const text = rows.map(row => `# ${row.reason}\n${row.setting} = ${row.value}\n`).join('');
  const copy = () => navigator.clipboard.writeText(text).then(() => say('Copied. Paste it into the settings file.'), failure => say(failure.message));
  byId('advice').replaceChildren(rows.length === 0 ? empty('Nothing in this time calls for another setting.') : el('div', '',
    el('pre', '', rows.flatMap(row => [el('span', 'faint', `# ${row.reason}\n`), `${row.setting} = ${row.value}\n`])),
    navigator.clipboard && button('Copy', copy)));
}

function showMode(tables) {
  const {mode} = tables.mode[0];
  showBanner('mode', mode === 'enforce' ? null : `The mode is ${mode}: limits and rules bind only in a queue that the file enforces, if any.`);
  byId('switch').hidden = !data.writable;
  byId('switch').textContent = mode === 'enforce' ? 'Stop enforcing' : 'Reset mode';
  byId('switch').onclick = () => mode === 'enforce'
    ? confirm('Lift every limit and rule, and only observe?') && run('SET GLOBAL sluice.mode = observe')
    : confirm('Go back to the mode in the settings file?') && run('RESET GLOBAL sluice.mode');
}

const chosenSet = () => data.sets[Math.max(0, byId('set').selectedIndex)] ?? data.sets[0];

function render() {
  const names = data.sets.map(set => set.name);
  const chooser = byId('set');
  if (names.join('\n') !== [...chooser.options].map(option => option.textContent).join('\n')) {
    chooser.replaceChildren(...names.map(name => el('option', '', name)));
  }
  chooser.hidden = names.length < 2;
  const set = chosenSet();
  byId('nothing').hidden = set != null;
  document.querySelector('main').hidden = set == null;
  showBanner('problem', set?.warning);
  if (set != null) {
    [showMode, showVerdict, showTimeline, showLiveTables, showStatistics, showAdvice].forEach(show => show(set.tables));
  }
}

// The application.

function showBanner(id, text) {
  byId(id).textContent = text ?? '';
  byId(id).hidden = text == null;
}

function say(text) {
  showBanner('outcome', `${new Date().toLocaleTimeString()}: ${text}`);
  byId('outcome').scrollIntoView({block: 'nearest'});
}

function showStatus(text, kind) {
  byId('status').textContent = text;
  byId('status').className = kind;
  document.querySelector('main').classList.toggle('stale', kind === 'lost');
}

async function request(path, options) {
  const response = await fetch(path, {cache: 'no-store', signal: AbortSignal.timeout(PATIENCE_MILLIS), ...options});
  const body = await response.json().catch(() => null);
  if (!response.ok || body == null) {
    throw new Error(body?.error ?? (response.ok ? 'The answer is not Sluice’s. Log in again?' : 'HTTP status ' + response.status));
  }
  return body;
}

/** Users' text goes in the parameter, so that it is never read as SQL. */
async function run(statement, parameter) {
  const shown = parameter == null ? statement : `${statement} (? is ${parameter})`;
  try {
    const {results: [result]} = await request(sqlPath, {
      method: 'POST',
      headers: {'Content-Type': 'application/json'},
      body: JSON.stringify({sql: statement, parameter, settings: chosenSet().name}),
    });
    say(`${shown} — ${statement.startsWith('CANCEL') ? result.count + ' found' : 'done'}. ${result.warning ?? ''}`);
  } catch (failure) {
    say(`${shown} — failed: ${failure.message}`);
  }
}

function cancel(row) {
  if (confirm(`Cancel this statement?\n\n${row.sql}`)) run('CANCEL STATEMENT ' + row.id);
}

const quotedName = name => `"${name.replaceAll('"', '""')}"`;

function change(row) {
  const value = prompt(`New ${row.limit} of the queue ${row.queue}. Leave it empty for the file’s value.`, row.capacity);
  const key = `sluice.queue.${quotedName(row.queue)}.${row.limit}`;
  if (value != null) value.trim() === '' ? run('RESET GLOBAL ' + key) : run(`SET GLOBAL ${key} = ?`, value);
}

/** For a row's tenant, or else its tag, or else its digest. A name that was cut short or stands for many gets none. */
function stopButtons(row) {
  const by = ['tenant', 'tag', 'digest'].find(column => row[column] != null && row[column] !== '(other)'
    && row[column].length < LONGEST_NAME && !(column === 'tag' && row.tag.includes('%')));
  if (by == null || !data.writable) return null;
  const cancelAll = () => confirm(`Cancel all statements of the ${by} ${row[by]}?`) && run(`CANCEL STATEMENTS WHERE ${by} = ?`, row[by]);
  return el('span', 'buttons', button('Block ' + by, () => block(by, row[by])), button('Cancel all', cancelAll));
}

function block(by, name) {
  const life = prompt(`Reject all statements of the ${by} ${name} for how long?`, '10m');
  if (life == null) return;
  if (!/^[\w. ]+$/.test(life)) return say('Give a duration, such as 10m.');
  run(`CREATE QUEUE RULE block_${by}_${Date.now().toString(36)} WITH (${by} = ?, REJECT = 'Blocked by an operator') FOR '${life}'`, name);
}

async function refresh() {
  try {
    const latest = await request(`${pagePath}/${byId('last').value}`);
    // Drawing again would undo a selection, or take a button from under the pointer.
    if (paused || pointerIsDown || !getSelection().isCollapsed) {
      showStatus(paused ? 'Paused' : 'Paused while you select', '');
      return;
    }
    data = latest;
    heardAt = new Date();
    render();
    showStatus('● Live', 'live');
  } catch (failure) {
    showStatus('Disconnected', 'lost');
    showBanner('problem', `No answer from the application: ${failure.message}. Trying again.`
      + (heardAt ? ` What you see is from ${heardAt.toLocaleTimeString()}.` : ''));
  }
}

async function poll() {
  if (!paused && !document.hidden) await refresh();
  setTimeout(poll, POLL_MILLIS);
}

byId('pause').addEventListener('click', () => {
  paused = !paused;
  byId('pause').textContent = paused ? 'Resume' : 'Pause';
  paused ? showStatus('Paused', '') : refresh();
});
byId('set').addEventListener('change', render);
byId('last').addEventListener('change', refresh);
document.querySelector('main').addEventListener('pointerdown', event => pointerIsDown = event.target.tagName === 'BUTTON');
for (const end of ['pointerup', 'pointercancel']) addEventListener(end, () => pointerIsDown = false);
poll();
