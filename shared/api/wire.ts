const longList = 100;

/** For both ends of a port. oRPC searches every value for dates and maps, which costs much and finds none in ours. */
export const wireOptions = {
  customJsonSerializers: [
    {
      // The first numbers are oRPC's own.
      type: 21,
      condition: (value: unknown): boolean => Array.isArray(value) && value.length >= longList,
      serialize: (list: unknown): string => JSON.stringify(list),
      deserialize: (text: string): unknown => JSON.parse(text),
    },
  ],
};
