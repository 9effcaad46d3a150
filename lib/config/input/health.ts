export type HealthSettingsInput = {
  /**
   * A device is silent after this many minutes without a message, up to a year. `false`: never.
   * @default - each device is judged by its own rhythm
   */
  silentMinutes?: number | false;
};
