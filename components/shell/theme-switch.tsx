'use client';

import { Check, Monitor, Moon, Sun } from 'lucide-react';
import { useTheme } from 'next-themes';
import type { ReactNode } from 'react';
import { Button } from '../ui/button';
import { DropdownItem, DropdownMenu } from '../ui/dropdown-menu';

const THEMES = [
  { value: 'light', label: 'Light', Icon: Sun },
  { value: 'dark', label: 'Dark', Icon: Moon },
  { value: 'system', label: 'System', Icon: Monitor },
];

export function ThemeSwitch(): ReactNode {
  const { theme, setTheme } = useTheme();
  return (
    <DropdownMenu
      trigger={
        <Button variant="ghost" size="icon" aria-label="Theme">
          <Sun className="dark:hidden" />
          <Moon className="hidden dark:block" />
        </Button>
      }
    >
      {THEMES.map(({ value, label, Icon }) => (
        <DropdownItem key={value} role="menuitemradio" aria-checked={theme === value} onSelect={() => setTheme(value)}>
          <Icon /> {label} {theme === value && <Check className="ml-auto" />}
        </DropdownItem>
      ))}
    </DropdownMenu>
  );
}
