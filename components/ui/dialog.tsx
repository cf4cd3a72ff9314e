'use client';

import { X } from 'lucide-react';
import { Dialog as Primitive } from 'radix-ui';
import { useState, type ReactElement, type ReactNode } from 'react';
import { useAction } from '../use-action';
import { Button } from './button';
import { cn } from './cn';
import { Notice } from './notice';

interface DialogProps {
  title: ReactNode;
  description?: ReactNode;
  /** The button that opens it. Leave it out when `open` is controlled from elsewhere. */
  trigger?: ReactElement;
  open?: boolean;
  onOpenChange?: (open: boolean) => void;
  className?: string;
  children: ReactNode;
}

export function Dialog({ title, description, trigger, className, children, ...state }: DialogProps): ReactNode {
  return (
    <Primitive.Root {...state}>
      {trigger && <Primitive.Trigger asChild>{trigger}</Primitive.Trigger>}
      <Primitive.Portal>
        <Primitive.Overlay className="fixed inset-0 z-40 flex items-start justify-center overflow-y-auto bg-black/50 p-4 sm:pt-[12vh]">
          <Primitive.Content
            {...(!description && { 'aria-describedby': undefined })}
            className={cn('bg-surface relative w-full max-w-md min-w-0 rounded-xl border p-5 shadow-xl', className)}
          >
            <Primitive.Title className="pr-8 text-base font-semibold wrap-anywhere">{title}</Primitive.Title>
            {description && <Primitive.Description className="text-muted mt-1">{description}</Primitive.Description>}
            <div className="mt-4">{children}</div>
            <Primitive.Close asChild>
              <Button variant="ghost" size="icon" aria-label="Close" className="absolute top-4 right-3">
                <X />
              </Button>
            </Primitive.Close>
          </Primitive.Content>
        </Primitive.Overlay>
      </Primitive.Portal>
    </Primitive.Root>
  );
}

/** Cancel, then the buttons given. */
export function DialogFooter({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="flex flex-wrap justify-end gap-2 pt-1">
      <Primitive.Close asChild>
        <Button>Cancel</Button>
      </Primitive.Close>
      {children}
    </div>
  );
}

interface ConfirmDialogProps {
  trigger: ReactElement;
  title: ReactNode;
  description: ReactNode;
  confirmLabel: string;
  danger?: boolean;
  /** Gets the values of the fields given as children. Its error is shown in the dialog; its success refreshes the page. */
  onConfirm: (form: FormData) => Promise<unknown>;
  children?: ReactNode;
}

export function ConfirmDialog({ confirmLabel, danger, onConfirm, children, ...dialog }: ConfirmDialogProps): ReactNode {
  const [open, setOpen] = useState(false);
  const action = useAction(onConfirm);
  return (
    <Dialog
      {...dialog}
      open={open}
      onOpenChange={(next) => {
        action.reset();
        setOpen(next);
      }}
    >
      <form
        className="space-y-4"
        onSubmit={async (event) => {
          event.preventDefault();
          // React passes a portal's events up to any form that holds the trigger.
          event.stopPropagation();
          if (await action.run(new FormData(event.currentTarget))) setOpen(false);
        }}
      >
        {children}
        {action.error && <Notice tone="fail">{action.error}</Notice>}
        <DialogFooter>
          <Button type="submit" variant={danger ? 'danger' : 'primary'} pending={action.pending}>
            {confirmLabel}
          </Button>
        </DialogFooter>
      </form>
    </Dialog>
  );
}
