/** UN/CEFACT codes, which NGSI-LD uses, and SenML's and UCUM's own spellings. */
export const UNIT_CODES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    ...{ CEL: '°C', Cel: '°C', FAH: '°F', '[degF]': '°F', KEL: 'K' },
    ...{ P1: '%', 59: 'ppm', 61: 'ppb', GQ: 'µg/m³', GP: 'mg/m³', M1: 'mg/L' },
    ...{ PAL: 'Pa', A97: 'hPa', KPA: 'kPa', BAR: 'bar', MBR: 'mbar', PS: 'psi' },
    ...{ MMT: 'mm', CMT: 'cm', MTR: 'm', KMT: 'km', INH: 'in', FOT: 'ft' },
    ...{ MTS: 'm/s', KMH: 'km/h', HM: 'mph', KNT: 'kn', MSK: 'm/s²' },
    ...{ WTT: 'W', KWT: 'kW', MAW: 'MW', WHR: 'Wh', KWH: 'kWh', MWH: 'MWh', JOU: 'J' },
    ...{ VLT: 'V', '2Z': 'mV', AMP: 'A', '4K': 'mA', HTZ: 'Hz', D54: 'W/m²', LUX: 'lx' },
    ...{ GRM: 'g', KGM: 'kg', LTR: 'L', MTQ: 'm³', MQH: 'm³/h', MQS: 'm³/s', L2: 'L/min' },
    ...{ SEC: 's', MIN: 'min', HUR: 'h', DD: '°', NU: 'N·m', Nm: 'N·m', '2N': 'dB' },
  }),
);

/** What devices write, in lower case and without spaces, for a unit that js-quantities spells otherwise. */
export const UNIT_ALIASES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    // To js-quantities, C is a coulomb and degC is a difference between temperatures.
    tempC: 'c °c oc degc deg_c celsius centigrade degreec degreesc degreecelsius degreescelsius',
    tempF: 'f °f of degf deg_f fahrenheit degreef degreesf degreefahrenheit degreesfahrenheit',
    tempK: 'k °k degk kelvin',
    // RFC 8428 makes `%` a ratio like `/`, but devices mean per cent by it.
    percent: '% %rh rh% %r.h. %el pct percent /100',
    degree: '°',
    hPa: 'hpa mb',
    // SenML's plain ratio, and its parts in a thousand.
    'm/m': '/',
    'mm/m': '/1000 ‰',
    kPa: 'kpa',
    kW: 'kw',
    kWh: 'kwh',
    knot: 'kn kt kts knots',
    'km/h': 'kmh kmph km/hr',
    lux: 'lx lux',
    V: 'v',
    W: 'w',
  }).flatMap(([unit, aliases]) => aliases.split(' ').map((alias) => [alias, unit] as const)),
);
