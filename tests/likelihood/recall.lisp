;;; Recall against a threshold. A word's strength is its activation, so the chance and the time have closed forms.
(define-model recall
  (sgp :v nil :esc t :rt 0 :ans 0.4 :lf 0.5)
  (chunk-type word name)
  (chunk-type test step)
  (define-chunks ask wait yes no)
  (add-dm (studied name 1))
  (p ask =goal> step ask ==> =goal> step wait +retrieval> name 1)
  (p recall =goal> step wait =retrieval> ==> =goal> step yes)
  (p give-up =goal> step wait ?retrieval> buffer failure ==> =goal> step no))

(defvar *deadline* 100)

(defun trial (&key strength)
  (reset)
  (set-base-levels-fct `((studied ,strength)))
  (goal-focus (step ask))
  (let ((seconds (run *deadline*))
        (step (buffer-slot-value 'goal 'step)))
    (list :recalled (eq step 'yes) :rt (unless (eq step 'wait) seconds))))
