import {
  type ColumnDef,
  getCoreRowModel,
  getSortedRowModel,
  type Header,
  type SortingState,
  useReactTable,
} from "@tanstack/react-table";
import { ArrowDown, ArrowUp } from "lucide-react";
import { type ReactNode, useState } from "react";

export interface Column<Row> {
  name: string;
  cell: (row: Row) => ReactNode;
  /** A `main` column takes the spare width and cuts its text; `text` wraps; a `figure` aligns right. */
  kind?: "main" | "text" | "figure";
  /** The field that a click on the heading sorts by. */
  sortBy?: keyof Row & string;
  /** Left out on a narrow screen. */
  isMinor?: boolean;
}

interface Props<Row> {
  name: string;
  rows: Row[];
  columns: Column<Row>[];
  /** Keeps a row's focus and state when a refresh moves it. */
  rowKey?: (row: Row) => string | number;
  /** For a list that the API sorts, because only one page of it is here. */
  order?: { sorting: SortingState; onChange: (sorting: SortingState) => void };
}

export function Table<Row>({ name, rows, columns, rowKey, order }: Props<Row>) {
  const [ownSorting, setOwnSorting] = useState<SortingState>([]);
  const { sorting, onChange } = order ?? { sorting: ownSorting, onChange: setOwnSorting };
  const table = useReactTable({
    data: rows,
    columns: columns.map(definitionOf),
    state: { sorting },
    onSortingChange: (change) => onChange(typeof change === "function" ? change(sorting) : change),
    manualSorting: Boolean(order),
    enableSortingRemoval: false,
    enableMultiSort: false,
    sortDescFirst: true,
    autoResetAll: false,
    getRowId: rowKey && ((row) => String(rowKey(row))),
    getCoreRowModel: getCoreRowModel(),
    getSortedRowModel: getSortedRowModel(),
  });
  return (
    <div className="table" role="group" aria-label={name} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {table.getFlatHeaders().map((header, place) => (
              <Heading key={header.id} header={header} column={columns[place]!} />
            ))}
          </tr>
        </thead>
        <tbody>
          {table.getRowModel().rows.map((row) => (
            <tr key={row.id}>
              {columns.map((column) => (
                <td key={column.name} className={classOf(column)}>
                  {column.cell(row.original)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Heading<Row>({ header, column }: { header: Header<Row, unknown>; column: Column<Row> }) {
  const direction = header.column.getIsSorted();
  return (
    <th scope="col" className={classOf(column)} aria-sort={direction ? `${direction}ending` : undefined}>
      {column.sortBy ? (
        <button type="button" onClick={header.column.getToggleSortingHandler()}>
          {column.name}
          {direction && (direction === "asc" ? <ArrowUp /> : <ArrowDown />)}
        </button>
      ) : (
        column.name
      )}
    </th>
  );
}

function definitionOf<Row>({ name, sortBy }: Column<Row>): ColumnDef<Row> {
  return sortBy ? { id: sortBy, accessorFn: (row) => row[sortBy] ?? undefined, sortUndefined: "last" } : { id: name };
}

function classOf<Row>({ kind, isMinor }: Column<Row>): string {
  return [kind, isMinor && "minor"].filter(Boolean).join(" ");
}
