/** What the files of one logger or portal do not say about themselves. All else is inferred as usual. */
export interface KnownLayout {
  readonly name: string;
  /** Matches the header's lines, with a tab between their fields. */
  readonly header: RegExp;
  /** What each of those lines holds. Several lines of names are joined. Default: one of names. */
  readonly lines?: readonly ('names' | 'units' | 'other')[];
  /** Takes a column's `name` and `unit` out of what the header has for it. */
  readonly column?: RegExp;
  /** The name of the device's column. */
  readonly device?: RegExp;
  /** The names of columns that measure nothing. */
  readonly leaveOut?: RegExp;
  /** The cells that mean "not measured", in the column of this name. */
  readonly missing?: (column: string) => RegExp | undefined;
  /** The lines, besides a header, that come between the sections of a file. */
  readonly between?: RegExp;
  /** The cell that shows a row without values to record one of the logger's own events. */
  readonly event?: string;
  /** Where a row is one value: the names of its columns, and how a series' name has its `device` and `variable`. */
  readonly series?: { readonly name: RegExp; readonly value: string; readonly parts: RegExp };
  /** The zone of its times. */
  readonly zone?: string;
  /** What it means by the abbreviations that several zones share. */
  readonly zones?: Readonly<Record<string, string>>;
}

export const KNOWN_LAYOUTS: readonly KnownLayout[] = [
  {
    name: 'Campbell TOA5',
    header: /^TOA5\t.*\n.*(\n(TS|RN|\t|(?!(.*\t)?-?\d)).*){0,2}/,
    lines: ['other', 'names', 'units', 'other'],
    leaveOut: /^RECORD$/,
    missing: () => /^(-?7999|-6999)$/,
  },
  {
    name: 'Davis WeatherLink',
    header:
      /^(?=.*\n(Date|Datum|Fecha|Data)\t(Time|Zeit|Heure|Hora|Ora)\t)(.*?\b(Temp|Hi|Low|Wind|Out|Hum|Rain)\b){3}.*\n/,
    lines: ['names', 'names'],
    missing: () => /^-+$/,
  },
  {
    name: 'ERDDAP',
    header: /^(.*\t)?time(\t.*)?\n(?!.*(\d:\d\d|\d{9}))(.*\t)?UTC(\t.*)?/,
    lines: ['names', 'units'],
    device: /^(station|platform|buoy|trajectory)(_?(id|name|code))?$/i,
  },
  {
    name: 'ERDDAP',
    header: /^(.*\t)?time \(UTC\)(\t.*)?(?=\n|$)/i,
    column: /^(?<name>[\w ]+) \((?<unit>.+)\)$/,
    device: /^(station|platform|buoy|trajectory)(_?(id|name|code))?$/i,
  },
  {
    name: 'HOBO',
    header: /^.*(\w, GMT ?[+-]|LGR S\/N|Date-Time \().*/i,
    column:
      /^(?:Ch: ?\d+ - )?(?<name>.+?)(?:(?:, | +\(|\()(?!LGR|#)(?<unit>[^(),]+)\)?)?(?:,? ?\((?:LGR|#).*|, .*)?$/i,
    leaveOut:
      /^(#|Coupler|Host Connect|Button|St(art|opp)ed|End Of File|(Good|Bad) Batt|New Interval|Power (Reset|Warn)|EOF)/i,
    event: 'Logged',
  },
  {
    name: 'HOBOlink',
    header: /^Line#\tDate\t.*/,
    column: /^(?<name>.+?) \([^()]*:[^()]*\), (?<unit>[^,]+)/,
    leaveOut: /^Line#$/,
  },
  {
    name: 'Home Assistant',
    header: /^(?=(.*\t)?entity.id\b)(?=(.*\t)?state\b)(?=(.*\t)?last.(changed|updated)).*/i,
    series: {
      name: /^entity.id$/i,
      value: 'state',
      // An entity is `sensor.DEVICE_VARIABLE`, where the variable is one word, or one of those listed.
      parts:
        /^\w+\.(?:(?<device>.+?)_)??(?<variable>(?:(?:battery|signal|wind|power|carbon|dew|water|soil|rain|air|energy|current)_(?=level|strength|speed|gust|direction|factor|dioxide|monoxide|point|moisture|rate|quality|today|total|consumption|voltage))?[^_]+(?:_\d+)?)$/,
    },
    missing: () => /^(unavailable|unknown)$/,
    leaveOut: /^entity.id$/i,
  },
  {
    name: 'NDBC',
    header: /^#?YY(YY)?\tMM\tDD\thh\t.*(\n#yr\t.*)?/,
    lines: ['names', 'units'],
    zone: 'UTC',
    // Older files fill a column with nines. A direction may truly be 99, and a pressure 999.
    missing(column) {
      const isSmall = /^(WSPD|GST|GSP|SPD|WVHT|[AD]PD|VIS|PTDY|TIDE|[AWO]TMP|DEWP|SAL)$/.test(
        column,
      );
      const nines = isSmall ? 2 : /^(PRES|BAR|HEIGHT)|RAD/.test(column) ? 4 : 3;
      return new RegExp(`^(MM|9{${nines},}(\\.0+)?)$`);
    },
  },
  {
    name: 'SMA',
    header: /^\t.*\n(\t(Analog|Counter|Status))+\t*\n.*/,
    lines: ['names', 'other', 'units'],
    missing: () => /^NaNStt$/,
  },
  {
    name: 'USGS',
    header: /^(.*\t)?agency.cd\b.*(\n\d+[sdn]\t.*)?/i,
    lines: ['names', 'other'],
    device: /^site.no$/i,
    leaveOut: /^agency.cd$/i,
    missing: (column) => (/\d$/.test(column) ? /^([a-z]{2,3}|\*+|-999999)$/i : undefined),
    between: /^\d+[sdn]\t/,
    zones: { CST: '-06', AST: '-04', ADT: '-03', SST: '-11', GST: '+10', ChST: '+10' },
  },
  {
    name: 'YSI KorEXO',
    header: /^(?=.*Date \([MDY/]+\))(?=.*(Site Name|Fract\. Sec)).*/i,
    column:
      /^(?<name>.+?) (?<unit>°[CF]|%.*|\S+\/\S+|psi a|psu|ppt|[FN][NT]U|[RQ][FS]U|m?V|m|ft|mmHg|°)$/i,
    device: /^site name$/i,
    leaveOut: /^(time \(fract|file name|user id|fault code)/i,
    between: /^\D*((VALUE|DEVIATION|NUMBER|CREATED):|sep=|Export\D*$)/i,
  },
];
