import iconv from 'iconv-lite';
import { fileReader, lines } from './support.js';

const read = fileReader();

async function summary(content, options = {}, settings = undefined) {
  const { file, rows, times, values } = await read(content, options, settings);
  return {
    units: file.variables.map(({ name, unit }) => (unit ? `${name}: ${unit}` : name)),
    times: times.map((time) => time?.slice(0, 16)),
    devices: [...new Set(rows.map(({ device }) => device))],
    marks: rows.map((row) => row.inputFindings?.map((f) => `${f.variable} ${f.quality}`).join()),
    values,
  };
}

describe('HOBO', () => {
  const serial = '(LGR S/N: 11, SEN S/N: 11, LBL: pool, deep)';
  const content = `"Plot Title: Mill pond"
"#","Date Time, GMT+05:30","Temp, °F ${serial}","Intensity, lum/ft² ${serial}","Coupler Attached (LGR S/N: 11)","End Of File (LGR S/N: 11)"
1,07/04/24 11:30:00 PM,59.0,1.5,,
2,07/05/24 12:00:00 AM,68.0,0.0,,
3,07/05/24 12:10:41 AM,,,Logged,
4,07/05/24 12:30:00 AM,77.0,0.0,,Logged
`;

  test.each(['utf-8', 'windows-1252'])('has a zone, units and events, in %s', async (encoding) => {
    expect(await summary(iconv.encode(content, encoding))).toMatchObject({
      units: ['Temp: °F', 'Intensity: lum/ft²'],
      times: ['2024-07-04T18:00', '2024-07-04T18:30', '2024-07-04T19:00'],
      values: [
        [59, 1.5],
        [68, 0],
        [77, 0],
      ],
    });
  });

  test.each(['temp', `Temp, °F ${serial}`])('matches the configured name %s', async (name) => {
    const settings = { variables: { [name]: { unit: '°C' } }, payload: { timeZone: 'Asia/Tokyo' } };
    const { values, times } = await summary(content, {}, settings);
    expect([values, times[0]]).toEqual([[[15], [20], [25]], '2024-07-04T18:00']);
  });

  it('gives way to --time-zone', async () => {
    expect((await summary(content, { timeZone: 'UTC' })).times[0]).toBe('2024-07-04T23:30');
  });

  test.each([
    ['"Date","Time, GMT-07:00","Temp, °C"', '08/18/24,14:00:00,20'],
    ['#,"Date Time, GMT -0700","Temp, °C (#123)",Button Down', '1,2024-08-18 14:00:00,20,'],
    ['#,Date-Time (PDT),Ch:1 - Temp   (°C),Host Connected', '1,08/18/2024 14:00:00,20,'],
  ])('may have the header %s', async (header, row) => {
    expect(await summary(`${header}\n${row}\n`)).toMatchObject({
      units: ['Temp: °C'],
      times: ['2024-08-18T21:00'],
    });
  });

  it('may put a year of two digits first', async () => {
    const row = (i) => `24/07/${26 + Math.floor(i / 24)} ${i % 24}:00:00,1`;
    const { times } = await summary(`"Date Time, GMT+00:00","Temp, °C"\n${lines(30, row)}`);
    expect([times[0], times[29]]).toEqual(['2024-07-26T00:00', '2024-07-27T05:00']);
  });

  it('stops where a joined file changes its zone', async () => {
    await expect(read(content + content.replace('+05:30', '+01:00'))).rejects.toThrow('line 8');
  });
});

it('reads Campbell TOA5, also when two downloads are joined', async () => {
  const header = `"TOA5","Ridge","CR300","7","CR300.Std.10","CPU:met.CR300","52","Hourly"
"TIMESTAMP","RECORD","BattV_Min","AirTC_Avg","T(1)"
"TS","RN","Volts","Deg C",""
"","","Min","Avg","Smp"
`;
  const content = `${header}"2024-05-01 23:00:00",7,12.5,"NAN",-7999\n${header}"2024-05-01 24:00:00",0,12.4,8.25,3\n`;
  expect(await summary(content)).toMatchObject({
    units: ['BattV_Min: Volts', 'AirTC_Avg: Deg C', 'T(1)'],
    times: ['2024-05-01T23:00', '2024-05-02T00:00'],
    values: [
      [12.5, null, null],
      [12.4, 8.25, 3],
    ],
  });
});

test.each([
  ['a remark in its header', '# pump moved\nTIMESTAMP,t\nTS,degC\n,Avg\n2024-05-01 23:00,7'],
  ['its columns in another order', 't,TIMESTAMP\ndegC,TS\nAvg,\n7,2024-05-01 23:00'],
])('reads TOA5 with %s', async (_, rest) => {
  expect(await summary(`TOA5,Ridge,CR300\n${rest}\n`)).toMatchObject({
    units: ['t: degC'],
    times: ['2024-05-01T23:00'],
    values: [[7]],
  });
});

describe('USGS', () => {
  const section = (series, ...rows) =>
    `# Data provided for a site\n#\nagency_cd\tsite_no\tdatetime\ttz_cd\t${series.map((id) => `${id}\t${id}_cd`).join('\t')}\n` +
    `5s\t15s\t20d\t6s${'\t14n\t10s'.repeat(series.length)}\n` +
    lines(rows.length, (i) => `USGS\t${rows[i].replaceAll(',', '\t')}`);

  it('has a zone in each row, words for missing, and remarks', async () => {
    const content = section(
      ['1_00060', '2_00065'],
      '0500,2024-11-03 01:30,CDT,Ice,P,3.1,P',
      '0500,2024-11-03 01:00,CST,40,A:e,Eqp,P',
      '0500,2024-11-03 01:30,CST,41,A:[91],9.9,P Eqp',
    );
    expect(await summary(content)).toEqual({
      units: ['1_00060', '2_00065'],
      times: ['2024-11-03T06:30', '2024-11-03T07:00', '2024-11-03T07:30'],
      devices: ['0500'],
      values: [
        [null, 3.1],
        [40, null],
        [41, 9.9],
      ],
      marks: [undefined, '1_00060 suspect', '2_00065 bad'],
    });
  });

  it('may have its columns retitled, and in another order', async () => {
    const content = 'Site No,Agency Cd,Datetime,Tz Cd,1_00060\n01,USGS,2024-01-01 00:00,CST,5\n';
    expect(await summary(content)).toMatchObject({
      units: ['1_00060'],
      times: ['2024-01-01T06:00'],
      devices: ['01'],
    });
  });

  it('has other columns for each site', async () => {
    const content =
      section(['1_00060'], '01,2024-01-01 00:00,AKST,5,P') +
      section(['7_00010', '8_00060'], '02,2024-01-01 00:00,HST,6,P,7,P');
    expect(await summary(content)).toMatchObject({
      units: ['1_00060', '7_00010', '8_00060'],
      times: ['2024-01-01T09:00', '2024-01-01T10:00'],
      values: [
        [5, null, null],
        [null, 6, 7],
      ],
    });
  });
});

describe('NDBC', () => {
  const rows = `2019 01 01 02 00  99  5.0  999.0 999.0
2019 01 01 01 00 999 99.0 9999.0   4.5
2019 01 01 00 00  MM   MM 1001.5   4.0
`;
  const expected = {
    times: ['2019-01-01T00:00', '2019-01-01T01:00', '2019-01-01T02:00'],
    values: [
      [null, null, 1001.5, 4],
      [null, null, null, 4.5],
      [99, 5, 999, null],
    ],
  };

  it('has codes that differ by column, and the newest row first', async () => {
    const header = '#YY  MM DD hh mm WDIR WSPD PRES ATMP\n#yr  mo dy hr mn degT m/s hPa degC\n';
    const units = ['WDIR: degT', 'WSPD: m/s', 'PRES: hPa', 'ATMP: degC'];
    expect(await summary(header + rows)).toMatchObject({ ...expected, units });
  });

  it("keeps the file's own row numbers", async () => {
    const file = await read(`YYYY MM DD hh mm WD WSPD BAR ATMP\n${rows}`);
    expect(file.rows.map(({ row }) => row)).toEqual([3, 2, 1]);
  });

  it('has no units in older years', async () => {
    expect(await summary(`YYYY MM DD hh mm WD WSPD BAR ATMP\n${rows}`)).toMatchObject(expected);
  });
});

describe('ERDDAP', () => {
  const rows = `41001,2024-01-01T00:00:00Z,14.5,1,11111111,35,2
41001,2024-01-01T01:00:00Z,44.5,4,11411111,35,3
41002,2024-01-01T00:00:00Z,NaN,9,99999999,36,1
`;
  test.each([
    'station,time,sst,sst_qc_agg,sst_qc_tests,salt,salt_qc\n,UTC,degree_C,,,1,',
    'station,time (UTC),sst (degree_Celsius),sst_qc_agg,sst_qc_tests,salt (1),salt_qc',
  ])('has stations and flags under %j', async (header) => {
    expect(await summary(`${header}\n${rows}`)).toMatchObject({
      units: ['sst: °C', 'salt'],
      devices: ['41001', '41002'],
      marks: [undefined, 'sst bad,salt suspect', undefined],
    });
  });

  it('spells a unit as people do', async () => {
    const content = 'time,wind,sun\nUTC,m s-1,W m-2\n2024-01-01T00:00:00Z,1,2\n';
    expect((await summary(content)).units).toEqual(['wind: m/s', 'sun: W/m2']);
  });
});

it('reads KorEXO, whose sections may order their columns differently', async () => {
  const section = (names, row) =>
    `,,,MEAN VALUE:,1,2,3\n\n,,,SENSOR SERIAL NUMBER:,24A1,24A2,24A3\nDate (DD/MM/YYYY),Time (HH:mm:ss),Time (Fract. Sec),Site Name,${names}\n${row}\n\n`;
  const content =
    'sep=,\nKOR Export File\n\n' +
    section('ODO % sat,ODO mg/L,Temp °C', '04/03/2024,10:00:00,0,Pier,95,8,12') +
    section('Temp °C,ODO % sat,ODO mg/L', '04/03/2024,10:15:00,0,Pier,13,96,9');
  expect(await summary(iconv.encode(content, 'utf-16le', { addBOM: true }))).toMatchObject({
    units: ['ODO (% sat): % sat', 'ODO (mg/L): mg/L', 'Temp: °C'],
    times: ['2024-03-04T10:00', '2024-03-04T10:15'],
    devices: ['Pier'],
    values: [
      [95, 8, 12],
      [96, 9, 13],
    ],
  });
});

test.each([
  `                  Temp    Hi Hi Solar          Leaf
  Date    Time     Out   Dir     Rad.   Bar   Wet 1
---------------------------------------------------
 9/13/24 11:55a   56.8   ---      410  30.1       0
 9/13/24 12:05p   57.0   NNW   ------  30.2       1
`,
  `\t\tTemp\tHi\tHi Solar\t\tLeaf
Date\tTime\tOut\tDir\tRad.\tBar\tWet 1
9/13/24\t11:55 a\t56.8\t---\t410\t30.1\t0
9/13/24\t12:05 p\t57.0\tNNW\t------\t30.2\t1
`,
])('joins the two lines of a Davis header: %#', async (content) => {
  expect(await summary(content)).toMatchObject({
    units: ['Temp Out', 'Hi Dir', 'Hi Solar Rad.', 'Bar', 'Leaf Wet 1'],
    times: ['2024-09-13T11:55', '2024-09-13T12:05'],
    values: [
      [56.8, null, 410, 30.1, 0],
      [57, 'NNW', null, 30.2, 1],
    ],
  });
});

it('reads SMA, whose last header line has the order of dates and the units', async () => {
  const content = `sep=;
Version CSV1|Tool SE|Linebreaks CR/LF|Delimiter semicolon|Decimalpoint comma|Precision 3

;SN: 21;SN: 21
;SB 3000;SB 3000
;21;21
;Total yield;Day yield
;Counter;Analog
dd/MM/yyyy;kWh;kWh
01/05/2024;7510,496;6,423
02/05/2024;7523,845;13,349
`;
  expect(await summary(content)).toMatchObject({
    units: ['Total yield: kWh', 'Day yield: kWh'],
    times: ['2024-05-01T00:00', '2024-05-02T00:00'],
    values: [
      [7510.496, 6.423],
      [7523.845, 13.349],
    ],
  });
});

test.each([
  ['sensor.living_room_temperature', 'living_room', 'temperature'],
  ['sensor.shed_battery_level', 'shed', 'battery_level'],
  ['sensor.shed_humidity_2', 'shed', 'humidity_2'],
  ['sensor.heat_pump_power', 'heat_pump', 'power'],
  ['sensor.co2', 'co2', 'co2'],
])("takes Home Assistant's %s apart", async (entity, device, variable) => {
  const content = `entity_id,state,last_changed\n${lines(3, (i) => `${entity},${[1, 'unavailable', 2][i]},2024-01-01T0${i}:00:00.000Z`)}`;
  expect(await summary(content)).toMatchObject({
    units: [variable],
    devices: [device],
    values: [[1], 'no-values', [2]],
  });
});

test.each([
  ['Entity Id,State,Last Changed', (time) => `sensor.hall_co2,400,${time}`, 'Total,800,'],
  ['last_changed,state,entity_id', (time) => `${time},400,sensor.hall_co2`, ''],
])("reads Home Assistant's history once it is edited to %s", async (header, row, last) => {
  const content = `${header}\n${lines(2, (i) => row(`2024-01-01T0${i}:00:00Z`))}${last}`;
  expect(await summary(content)).toMatchObject({
    units: ['co2'],
    devices: ['hall'],
    values: [[400], [400]],
  });
});

describe('in any layout', () => {
  it('a title is no upper line of names', async () => {
    const content = 'Wind farm,North,\nDate,Time,x\n2024-01-01,12:00,1\n';
    expect(await summary(content)).toMatchObject({ times: ['2024-01-01T12:00'], units: ['x'] });
  });

  test.each([
    ["'time PST', salt [psu]\n'2024-01-01 04:00:00', 27", 'salt: psu'],
    ['Time (Europe/Oslo),x\n2024-01-01 13:00,1', 'x'],
    ['time,x\nUTC+1,kg\n2024-01-01 13:00,1', 'x: kg'],
    ['time,timezone,x\n2024-01-01 21:00,Asia/Tokyo,1', 'x'],
    ['time,x,utc_offset\n2024-01-01 07:00,1,-05:00', 'x'],
    ['Date (DD.MM.YYYY),Time,x\n--------,----,---\n01.01.2024,12:00,1', 'x'],
  ])('%j is noon', async (content, unit) => {
    expect(await summary(content)).toMatchObject({ times: ['2024-01-01T12:00'], units: [unit] });
  });

  test.each(['time CST,x\n2024-01-01 20:00,1', 'time,tz,x\n2024-01-01 20:00,CST,1'])(
    'a zone with two meanings needs the flag: %j',
    async (content) => {
      await expect(read(content)).rejects.toThrow(/"CST".*--time-zone/);
      const { times } = await summary(content, { timeZone: 'Asia/Shanghai' });
      expect(times).toEqual(['2024-01-01T12:00']);
    },
  );

  it("rows overrule the header's order of dates", async () => {
    const content = 'Date (MM/DD/YYYY),x\n03/04/2024,1\n';
    expect((await summary(content)).times).toEqual(['2024-03-04T00:00']);
    expect((await summary(`${content}13/04/2024,1`)).times[0]).toBe('2024-04-03T00:00');
  });

  test.each([
    ['t_quality', 'good', 'BadSensorFailure'],
    ['t_qartod_spike_test', 1, 4],
    ['t_qc_tests', 1121, 1141],
    ['T Flag', 1, 4],
    ['qc_t', 1, 4],
    ['tQuality', 'Good', 'Bad'],
    ['quality', 192, 24],
    ['t_qc', 0, 0x80310000],
  ])('%s is no variable, and marks a value with %s or %s', async (name, good, bad) => {
    expect(await summary(`t,${name}\n1,${good}\n2,${bad}\n`)).toMatchObject({
      units: ['t'],
      marks: [undefined, 't bad'],
    });
  });

  it('a row of totals does not hide the scale of marks', async () => {
    const content = `time,t,t_qc\n${lines(4, (i) => `2025-03-04 00:0${i},1,${i + 1}`)}Total,4,10`;
    expect((await summary(content)).marks).toEqual([undefined, undefined, 't suspect', 't bad']);
  });

  it('a measurement that is called quality stays one', async () => {
    const { units } = await summary('air,air_quality,quality\n1,57,5\n2,3,6\n');
    expect(units).toEqual(['air', 'air_quality', 'quality']);
  });
});

describe('what stands above the data', () => {
  test.each([
    ['Time zone: UTC-05:00\nDate format: DD/MM/YYYY\n\ntime,t', '04/03/2025', '05:00'],
    ['# Retrieved 2025-06-01 09:00 EDT\n# timezone: Europe/Berlin\ntime,t', '2025-03-04', '23:00'],
    ['# Retrieved 2025-06-01 09:00 EDT\ntime,t', '2025-03-04', '00:00'],
    ['datetime_pst,t', '2025-03-04', '08:00'],
  ])('%j gives the zone and the order of dates', async (heading, day, clock) => {
    const { times } = await summary(`${heading}\n${lines(5, (i) => `${day} 00:0${i},${i}`)}`);
    expect(times[0]).toBe(`2025-03-0${clock > '12' ? 3 : 4}T${clock}`);
  });

  test.each([
    ['TS,Avg,Avg,Smp\nUTC,°F,%,mV', ['a: °F', 'b: %', 'c: mV']],
    [',NTU,%sat,mV', ['a: NTU', 'b: %sat', 'c: mV']],
    ['Avg,Avg,Avg,Smp\n,NTU,%sat,mV\n,mean,mean,last', ['a: NTU', 'b: %sat', 'c: mV']],
  ])('%j gives the units', async (extra, units) => {
    const content = `time,a,b,c\n${extra}\n${lines(6, (i) => `2025-03-04 00:0${i},1,2,3`)}`;
    expect(await summary(content)).toMatchObject({ units, values: Array(6).fill([1, 2, 3]) });
  });

  it('a unit may be in full-width brackets', async () => {
    expect((await summary('温度（℃）,x\n1,2\n')).units[0]).toBe('温度（℃）: ℃');
  });

  it('an old NDBC file has a month called MM, and no minute', async () => {
    const content = `YY MM DD hh WD\n${lines(4, (i) => `96 03 04 0${i} 99`)}`;
    expect((await summary(content)).times[1]).toBe('1996-03-04T01:00');
  });

  it('HOBOlink has the unit after the sensor', async () => {
    const content = `"Line#","Date","Temperature (S-THB 21:22-1), *C, Orchard"\n1,03/14/25 00:00:00 -0500,4\n`;
    expect(await summary(content)).toMatchObject({
      units: ['Temperature: °C'],
      times: ['2025-03-14T05:00'],
    });
  });

  it('JSON may have its names and units beside its rows', async () => {
    const times = ['2025-03-04T00:00', '2025-03-04T00:10'];
    const rows = [
      [times[0], 5, 1],
      [times[1], 6, 4],
    ];
    const columnNames = ['time', 't', 't_qc_agg'];
    const erddap = { table: { columnNames, columnUnits: ['UTC', 'degree_C', null], rows } };
    const pandas = {
      columns: ['t', 't_qc_agg'],
      index: times,
      data: rows.map((row) => row.slice(1)),
    };
    const marks = [undefined, 't bad'];
    expect(await summary(JSON.stringify(erddap))).toMatchObject({ units: ['t: °C'], times, marks });
    expect(await summary(JSON.stringify(pandas))).toMatchObject({ units: ['t'], times, marks });
  });
});

describe('the hour that the clocks repeat', () => {
  const wallClock = new Intl.DateTimeFormat('sv-SE', {
    timeZone: 'America/Denver',
    dateStyle: 'short',
    timeStyle: 'short',
  });
  const forms = {
    wide: ['time,device,x', (time, i) => `${time},a,${i}\n${time},b,${i}`],
    long: ['time,variable,value', (time, i) => `${time},x,${i}\n${time},y,${i}`],
  };

  describe.each(Object.entries(forms))('in a %s table', (_, [header, write]) => {
    test.each(
      [5, 30, 60].flatMap((step) => [
        [step, 'oldest'],
        [step, 'newest'],
      ]),
    )('every %i minutes, %s first', async (step, first) => {
      const instant = (i) => Date.UTC(2024, 10, 3, 5) + i * step * 60_000;
      const rows = Array.from({ length: 60 }, (_, i) => write(wallClock.format(instant(i)), i));
      const content = [header, ...(first === 'newest' ? rows.reverse() : rows)].join('\n');
      const { rows: found } = await read(content, { timeZone: 'America/Denver' });
      expect(found.map(({ time }) => time)).toEqual(found.map((row) => instant(row.values[0])));
      expect([found[0].values[0], found.at(-1).values[0]]).toEqual([0, 59]);
    });
  });

  it('is not begun by a row that is sent twice', async () => {
    const content = `time,x\n${lines(4, (i) => `2024-11-03 01:${[10, 20, 20, 30][i]},1`)}`;
    expect((await summary(content, { timeZone: 'America/Denver' })).times[3]).toMatch('T07:30');
  });
});
