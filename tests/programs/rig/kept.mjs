// Compares what a scan found with what a delete says it kept. A place is `{path, table?}`.

const covers = (listed, place) =>
  `${place.path}/`.startsWith(`${listed.path}/`) && (!listed.table || !place.table || listed.table === place.table);

export const unlisted = (places, kept) => places.filter((place) => !kept.some((listed) => covers(listed, place)));
