/** The bundler turns an imported image into a data URL. */
declare module '*.svg' {
  const url: string;
  export default url;
}
