import { useTranslation } from '@kinvolk/headlamp-plugin/lib';
import { EmptyContent } from '@kinvolk/headlamp-plugin/lib/CommonComponents';
import {
  Paper,
  Table,
  TableBody,
  TableCell,
  TableHead,
  TablePagination,
  TableRow,
  TableSortLabel,
  TextField,
} from '@mui/material';
import { ReactElement, ReactNode } from 'react';
import { containing } from '../model/search';
import { useKept } from './useKept';

export interface Column<T> {
  label: string;
  /** The words that the cell shows, which a search goes by. */
  text?: (item: T) => string;
  /** Default: the text. */
  render?: (item: T) => ReactNode;
  /** Default: the text. */
  sortBy?: (item: T) => number;
  /** Lets it take the room that the others leave. */
  wide?: boolean;
  /** It holds what users typed, such as a URL, which may be broken anywhere. */
  long?: boolean;
}

interface Props<T> {
  items: T[];
  columns: Column<T>[];
  keyOf: (item: T) => string;
  emptyMessage: string;
  search?: string;
  /** The name under which its order and page are kept while the user is elsewhere. */
  keptAs?: string;
}

interface Order {
  column: number;
  rising: boolean;
}

const pageSizes = [25, 100];

const wideCell = { width: '50%', overflowWrap: 'anywhere' };
const longCell = { width: '18%', minWidth: '5rem', overflowWrap: 'anywhere' };

/** On a narrow screen each row becomes a block, and each cell a line with its column's name. Only headings that sort stay. */
const stacked = {
  '@media (max-width: 899px)': {
    '& th': { display: 'none' },
    '& th[data-sorts=true]': { display: 'inline-block', border: 0, py: 0.25, pr: 0 },
    '& thead tr:not(:has([data-sorts=true]))': { display: 'none' },
    '& th svg': { opacity: 0.4 },
    '& tr': { display: 'block', py: 1, borderBottom: 1, borderColor: 'divider' },
    '& td': { display: 'block', width: 'auto', border: 0, py: 0.25, overflowWrap: 'anywhere' },
    '& td:empty': { display: 'none' },
    '& td:not(:first-of-type)::before': {
      content: 'attr(data-label)',
      display: 'block',
      fontSize: '0.7rem',
      color: 'text.secondary',
    },
  },
};

/** A table. Headlamp's own searches loosely, and scrolls sideways on a narrow screen. */
export function Rows<T>({
  items,
  columns,
  keyOf,
  emptyMessage,
  search = '',
  keptAs,
}: Props<T>): ReactElement {
  const { t } = useTranslation();
  const [order, setOrder] = useKept<Order | undefined>(keptAs && `${keptAs} order`, undefined);
  const [paging, setPaging] = useKept(keptAs && `${keptAs} paging`, {
    page: 0,
    size: pageSizes[0],
    search,
  });
  const found = containing(items, search, item => columns.map(it => it.text?.(item)).join(' '));
  if (found.length === 0) {
    return (
      <Paper variant="outlined">
        <EmptyContent>
          {items.length > 0 ? t('No row contains that text.') : emptyMessage}
        </EmptyContent>
      </Paper>
    );
  }
  const { size } = paging;
  const page =
    paging.search === search ? Math.min(paging.page, Math.ceil(found.length / size) - 1) : 0;
  const sorted = order ? sortedBy(found, columns[order.column], order.rising) : found;
  return (
    <Paper variant="outlined" sx={{ mb: 2 }}>
      <Table size="small" sx={{ '& td, & th': { px: 1.5, py: 1 }, ...stacked }}>
        <TableHead>
          <TableRow>
            {columns.map(({ label, text, sortBy }, column) => (
              <TableCell
                key={column}
                data-sorts={Boolean(text || sortBy)}
                sx={{ fontWeight: 'bold', whiteSpace: 'nowrap' }}
              >
                {text || sortBy ? (
                  <TableSortLabel
                    active={order?.column === column}
                    direction={order?.column === column && !order.rising ? 'desc' : 'asc'}
                    onClick={() =>
                      setOrder({ column, rising: order?.column !== column || !order.rising })
                    }
                  >
                    {label}
                  </TableSortLabel>
                ) : (
                  label
                )}
              </TableCell>
            ))}
          </TableRow>
        </TableHead>
        <TableBody>
          {sorted.slice(page * size, (page + 1) * size).map(item => (
            <TableRow key={keyOf(item)} sx={{ verticalAlign: 'top' }}>
              {columns.map(({ label, text, render = text, wide, long }, column) => (
                <TableCell
                  key={column}
                  data-label={label}
                  sx={wide ? wideCell : long ? longCell : undefined}
                >
                  {render?.(item)}
                </TableCell>
              ))}
            </TableRow>
          ))}
        </TableBody>
      </Table>
      {found.length > pageSizes[0] && (
        <TablePagination
          component="div"
          count={found.length}
          page={page}
          rowsPerPage={size}
          rowsPerPageOptions={pageSizes}
          labelRowsPerPage={t('Rows')}
          onPageChange={(_, to) => setPaging({ page: to, size, search })}
          onRowsPerPageChange={event =>
            setPaging({ page: 0, size: Number(event.target.value), search })
          }
        />
      )}
    </Paper>
  );
}

function sortedBy<T>(items: T[], { sortBy, text }: Column<T>, rising: boolean): T[] {
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  const keyed = items.map(item => ({ item, at: sortBy?.(item) ?? 0, text: text?.(item) ?? '' }));
  keyed.sort((a, b) => (a.at - b.at || compare(a.text, b.text)) * (rising ? 1 : -1));
  return keyed.map(({ item }) => item);
}

export function SearchField({
  value,
  onChange,
}: {
  value: string;
  onChange: (value: string) => void;
}): ReactElement {
  const { t } = useTranslation();
  return (
    <TextField
      type="search"
      size="small"
      variant="outlined"
      label={t('Search')}
      value={value}
      onChange={event => onChange(event.target.value)}
      sx={{ flex: '1 1 14rem', maxWidth: '28rem' }}
    />
  );
}
