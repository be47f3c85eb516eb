;;; hanoi: towers are moved by subgoals that wait in memory, with the pegs kept in Lisp and asked after by productions.
(clear-all)
(defparameter *size* 25)

(defvar *pegs*)
(defvar *moves* 0)
(defun peg-of (disk) (car (find-if (lambda (peg) (member disk (cdr peg))) *pegs*)))
(defun other-peg (a b) (first (set-difference '(left middle right) (list a b))))
(defun blocker (disk to)
  (let ((smaller (remove-if-not (lambda (other) (< other disk))
                                (append (cdr (assoc (peg-of disk) *pegs*)) (cdr (assoc to *pegs*))))))
    (and smaller (apply #'max smaller))))
(defun move (disk to)
  (incf *moves*)
  (pop (cdr (assoc (peg-of disk) *pegs*)))
  (push disk (cdr (assoc to *pegs*))))
(defun misplaced () (loop for disk from 6 downto 1 unless (eq (peg-of disk) 'right) return disk))

(define-model mover
  (sgp :v nil :ncnar nil :style-warnings nil :model-warnings nil :short-copy-names t :lhst nil :rhst nil)
  (sgp :esc t :bll 0.5 :ans 0.25 :rt -0.8 :lf 0.1 :imaginal-delay 0.05)
  (chunk-type aim step disk to)
  (chunk-type waiting held toward after)
  (define-chunks (start) (try) (store) (recall))
  (goal-focus (step start))
  (p start =goal> step start !bind! =disk (misplaced) ==> =goal> step try disk =disk to right)
  (p blocked
     =goal> step try disk =disk to =to
     ?imaginal> state free
     !bind! =blocker (blocker =disk =to)
   ==>
     !bind! =spare (other-peg (peg-of =disk) =to)
     =goal> step store disk =blocker to =spare
     +imaginal> held =disk toward =to after =blocker)
  (p store =goal> step store =imaginal> ==> =goal> step try -imaginal>)
  (p move
     =goal> step try disk =disk to =to
     !eval! (not (or (blocker =disk =to) (eq (peg-of =disk) =to)))
   ==>
     !eval! (move =disk =to)
     =goal> step recall
     +retrieval> after =disk)
  (p resume
     =goal> step recall
     =retrieval> held =disk toward =to
     !eval! (eq (evenp *moves*) (evenp =disk))
   ==>
     =goal> step start)
  (p rethink =goal> step recall =retrieval> ==> =goal> step start)
  (p forgot =goal> step recall ?retrieval> buffer failure ==> =goal> step start))

(let ((ms 0))
  (dotimes (subject *size*)
    (reset)
    (sgp-fct (list :seed (list (+ 20 subject) 0)))
    (setf *pegs* (list (list 'left 1 2 3 4 5 6) (list 'middle) (list 'right)))
    (run 300)
    (incf ms (mp-time-ms)))
  (format t "hanoi: ~d moves in ~d ms~%" *moves* ms))
